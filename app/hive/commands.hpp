#pragma once

#include <string_view>

#include "lang/hive/syntax/script.hpp"
#include "lang/hive/syntax/variables.hpp"
#include "runtime/environment.hpp"

// The commands of Hive's command line that need no session. `text` is what follows a command's word. Each throws Error.

namespace trotter::hive {

/// Whether `hive.cli.errors.ignore` is set.
bool ignores_errors(const Settings& settings);

/// Applies `SET name=value`, or gives false if `text` has no `=`.
bool assign(std::string_view text, Variables& variables, Settings& settings);

/// `SET name`, `SET` or `SET -v`.
void print_settings(std::string_view text, const Variables& variables, const Environment& environment);

/// Gives the settings that are named, or else all of them, the values that they had at first.
void reset(std::string_view text, const Settings& initial, Settings& settings);

/// ADD, LIST or DELETE. The lists are the settings `hive.added.files.path`, `hive.added.jars.path` and
/// `hive.added.archives.path`, with commas between the paths.
void manage_resources(Command command, std::string_view text, Environment& environment);

/// `dfs` or `!`. Gives its exit code. As in Hive, no shell reads the words.
int run_external(Command command, std::string_view text, const Environment& environment);

/// The settings, and the values in force for those that scripts most often ask about.
Settings with_defaults(const Environment& environment);

}  // namespace trotter::hive
