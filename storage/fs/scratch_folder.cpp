#include "storage/fs/scratch_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "runtime/error.hpp"
#include "storage/fs/console.hpp"
#include "storage/fs/files.hpp"
#include "storage/fs/local_file_system.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {

ScratchFolder::ScratchFolder() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = absolute_path(chosen && *chosen ? chosen : "/tmp", start_folder());
  path_ = join_path(parent, "trotter-XXXXXX");
  if (mkdtemp(path_.data()) == nullptr) {
    throw Error{{.message = fmt::format("cannot make a temporary folder in {}: {}", parent, std::strerror(errno)),
                 .hint = "set TMPDIR to a folder that you can write in"}};
  }
}

ScratchFolder::~ScratchFolder() {
  try {
    remove_tree(local_file_system(), path_);
  } catch (const Error& error) {
    write_notice(fmt::format("warning: temporary files are left behind: {}", error.what()));
  }
}

}  // namespace trotter
