#pragma once

#include <span>
#include <string>

#include "runtime/environment.hpp"

// The file commands. Each prints its results on standard output and its failures on standard error, and returns an
// exit code: 0 for success, 1 for a failure, and 255 for words that it does not understand.

namespace trotter {

/// `hadoop fs`, and Grunt's `fs`. The words follow `fs`: {"-rm", "-r", "out"}.
int run_fs_command(std::span<const std::string> words, const Environment& environment);

/// Grunt's cat, cd, copyFromLocal, copyToLocal, cp, ls, mkdir, mv, pwd, rm and rmf. The first word is the name, in any
/// case: {"rmf", "out"}. Only `cd` changes the environment.
int run_short_command(std::span<const std::string> words, Environment& environment);

/// `trotter trash`. The words follow `trash`: {"restore", "20240309-070809-out"}.
int run_trash_command(std::span<const std::string> words, const Environment& environment);

}  // namespace trotter
