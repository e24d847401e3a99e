#include "storage/fs/scratch_folder.hpp"

#include <cstdlib>

#include "runtime/error.hpp"
#include "storage/fs/local_file_system.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {
namespace {

std::string temporary_root() {
  const char* chosen = std::getenv("TMPDIR");
  return absolute_path(chosen && *chosen ? chosen : "/tmp", start_folder());
}

}  // namespace

ScratchFolder::ScratchFolder() : lease_{local_file_system(), join_path(temporary_root(), "trotter-" + unique_name())} {
  try {
    if (!local_file_system().make_folder(path(), 0700)) {
      fail("{} exists", quote(path()));
    }
  } catch (const Error& error) {
    throw Error{{.message = fmt::format("cannot make a temporary folder in {}: {}", temporary_root(), error.what()),
                 .hint = "set TMPDIR to a folder that you can write in"}};
  }
}

}  // namespace trotter
