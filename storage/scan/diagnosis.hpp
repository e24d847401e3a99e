#pragma once

#include <string>
#include <vector>

#include "runtime/tally.hpp"
#include "storage/scan/input_watch.hpp"

namespace trotter {

/// An input as messages name it.
struct InputName {
  std::string text;
  /// A table is put right in its definition, and anything else in the script.
  bool is_table = false;
};

/// What a watch saw, each with its place, its likely cause and the fix; a cause comes before its effects. It reads the
/// files again to number their lines. The messages are worded as errors if `strict` is set, and then leave out what
/// loses no data.
std::vector<Finding> diagnose(const Misreads& misreads, const InputName& input, bool strict,
                              const Environment& environment);

/// `path` without the working folder, if it is in there.
std::string short_path(std::string_view path, const Environment& environment);

}  // namespace trotter
