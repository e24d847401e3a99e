#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/command_line.hpp"
#include "lang/pig/preprocess/parameters.hpp"
#include "lang/pig/syntax/ast.hpp"

/// The parts of Grunt's commands that need no session.
namespace trotter::grunt {

/// The words after `run`, `exec`, `explain` or `illustrate`.
struct ScriptOptions {
  ParameterSources parameters;
  std::optional<pig::ast::Name> script;
  /// ILLUSTRATE has an alias too. The rest is only EXPLAIN's.
  std::optional<pig::ast::Name> alias;
  std::optional<pig::ast::Name> out;
  bool dot = false;
  bool analyses = false;
};

/// Throws Error if the words do not fit.
ScriptOptions read_script_options(const pig::ast::Command& command);

/// The HiveQL of an `sql` command.
MappedText sql_text(const pig::ast::Command& command);

/// Throws Error if the command could never run: it lacks words, or trotter does not support it.
void check(const pig::ast::Command& command);

/// `inherited` with the files applied in order, and then the assignments. Throws Failure.
pig::Parameters load_parameters(pig::Parameters inherited, const ParameterSources& sources,
                                const Environment& environment);

/// The user's start-up statements, if there are any.
std::vector<MappedText> read_bootup(const Environment& environment);

/// `SET key value`. With no value it prints the setting, and with no key all of them.
void set(const pig::ast::Command& command, Settings& settings);

/// `sh`, `fs` or a short file command such as `rmf`. Throws Failure if it fails.
void run_external(const pig::ast::Command& command, Environment& environment);

/// What `help` prints.
std::string_view help();

}  // namespace trotter::grunt
