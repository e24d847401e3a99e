#pragma once

#include <span>
#include <string>

namespace trotter {

/// `trotter functions [pig|hive]`: prints a language's function reference, as Markdown. Returns the exit code.
int run_functions_command(std::span<const std::string> words);

}  // namespace trotter
