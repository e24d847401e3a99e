#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/environment.hpp"

namespace trotter {

/// What -param and -param_file give, on the command line or to `run`, `exec` and `explain`.
struct ParameterSources {
  std::vector<std::string> files;
  std::vector<std::string> assignments;
};

/// Pig's command line.
struct CommandLine {
  enum class Action : uint8_t { run, check, dry_run, help, version };

  Action action = Action::run;
  /// With neither of these, the script is on standard input.
  std::optional<std::string> script_path;
  std::optional<std::string> script_text;
  ParameterSources parameters;
  /// From -D, and from flags that stand for a setting.
  Settings settings;
  std::vector<std::string> property_files;
  /// Words after the script's name, which Pig ignores.
  std::vector<std::string> unused;
};

/// `words` do not include the program's name. Throws Failure.
CommandLine parse_command_line(std::span<const std::string> words);

/// Moves any `-Dkey=value` or `-D key=value` at the start of `words` into `settings`, and returns the rest.
std::span<const std::string> take_settings(std::span<const std::string> words, Settings& settings);

/// What -help prints.
std::string usage();

}  // namespace trotter
