#include "storage/fs/paths.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "storage/fs/glob.hpp"
#include "storage/fs/listed_inputs.hpp"
#include "storage/fs/mounts.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {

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
  std::vector<InputFile> inputs;
  for (FoundFile& file : find_inputs(locations, environment)) {
    inputs.emplace_back(std::move(file.path), file.status.size);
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
