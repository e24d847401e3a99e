#include "storage/fs/paths.hpp"

#include <algorithm>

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

}  // namespace

std::string resolve_path(std::string_view written, const Environment& environment) {
  return locate(strip_blanks(written), read_mounts(environment.settings), environment.working_folder).path();
}

std::vector<std::string> resolve_locations(std::string_view written, const Environment& environment) {
  const std::vector<Mount> mounts = read_mounts(environment.settings);
  std::vector<std::string> locations;
  for (const std::string_view member : split_globs(written)) {
    locations.push_back(locate(strip_blanks(member), mounts, environment.working_folder).glob());
  }
  return locations;
}

std::vector<InputFile> list_inputs(const std::vector<std::string>& locations, const Environment& environment) {
  FileSystem& files = *environment.files;
  std::vector<InputFile> inputs;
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
          inputs.push_back({file.path, file.status.size});
        }
        return wanted;
      });
    }
  }
  return inputs;
}

std::vector<InputFile> existing_inputs(const std::vector<std::string>& locations, const Environment& environment) {
  try {
    return list_inputs(locations, environment);
  } catch (const Error&) {
    return {};
  }
}

bool reads_from(std::string_view location, std::string_view folder) {
  const std::vector<std::string_view> names = split_words(folder, '/');
  return std::ranges::any_of(expand_braces(location), [&](const std::string& choice) {
    // One must hold the other, so they agree as far as the shorter goes.
    const std::vector<std::string_view> globs = split_words(choice, '/');
    const auto [glob, name] = std::ranges::mismatch(globs, names, matches_name);
    return glob == globs.end() || name == names.end();
  });
}

}  // namespace trotter
