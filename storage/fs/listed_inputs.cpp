#include "storage/fs/listed_inputs.hpp"

#include "runtime/error.hpp"
#include "storage/fs/acid.hpp"
#include "storage/fs/glob.hpp"
#include "storage/fs/mounts.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {
namespace {

bool is_hidden(const FoundFile& file) {
  const std::string_view name = file_name(file.path);
  return name.starts_with('.') || name.starts_with('_');
}

[[noreturn]] void fail_missing(const std::string& location, FileSystem& files) {
  const std::string path = unescape_glob(location);
  Diagnostic diagnostic{.message = fmt::format("the input {} {}", quote(path),
                                               has_wildcard(location) ? "matches no file" : "does not exist")};
  if (has_wildcard(location) && files.status(path)) {
    diagnostic.hint = "put \\\\ before each of * ? [ and { that is part of the name";
  } else if (parent_path(nearest_existing(files, path).path) == "/") {
    diagnostic.hint = mount_hint;
  }
  throw Error{std::move(diagnostic)};
}

/// A file's number alone proves nothing: a deleted file's is given out again, and some mounts do not keep them steady.
bool is_as_found(const FileStatus& now, const FileStatus& found) {
  return now.size == found.size ? now.modified == found.modified : now.size > found.size && now.same_file(found);
}

}  // namespace

std::vector<FoundFile> find_inputs(const std::vector<std::string>& locations, const Environment& environment) {
  FileSystem& files = *environment.files;
  std::vector<FoundFile> inputs;
  for (const std::string& location : locations) {
    std::vector<FoundFile> matches = expand_glob(files, location);
    const bool named = !has_wildcard(file_name(location));
    std::erase_if(matches, [&](const FoundFile& match) {
      return match.status.kind == FileKind::link || (!named && is_hidden(match));
    });
    if (matches.empty()) {
      fail_missing(location, files);
    }
    for (const FoundFile& match : matches) {
      walk(files, match, [&](const FoundFile& file) {
        const bool wanted = &file == &match || !is_hidden(file);
        if (wanted && !file.status.is_folder()) {
          refuse_transaction_files(named ? match.path : parent_path(match.path), file.path);
          inputs.push_back(file);
        }
        return wanted;
      });
    }
  }
  return inputs;
}

void check_not_replaced(std::span<const FoundFile> inputs, FileSystem& files) {
  for (const auto& [path, found] : inputs) {
    if (const auto now = files.status(path); found.kind == FileKind::file && !(now && is_as_found(*now, found))) {
      throw Error{{.message = fmt::format("the input {} was replaced or removed while this job read it", quote(path)),
                   .hint = "run the job again, once what writes there has finished"}};
    }
  }
}

}  // namespace trotter
