#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace trotter {

/// `trotter functions [pig|hive]`: prints a language's function reference, as Markdown. Returns the exit code.
int run_functions_command(std::span<const std::string> words);

/// What `help NAME` prints, for a function or one of Pig's loaders and storers. The name may be in any case and lack
/// its package. Throws Error if there is no such thing.
std::string explain_pig_function(std::string_view name);
std::string explain_hive_function(std::string_view name);

/// Those that a script can use with no package.
std::vector<std::string> pig_function_names();
std::vector<std::string> pig_format_names();

}  // namespace trotter
