#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/check/verdict.hpp"
#include "app/command_line.hpp"
#include "lang/hive/syntax/variables.hpp"
#include "runtime/environment.hpp"

namespace trotter::check {

/// What every script is given, as on its own command line.
struct Given {
  ParameterSources parameters;
  hive::Variables variables;
  /// HiveQL that comes first, in place of `.hiverc`.
  std::vector<std::string> startup_scripts;
};

/// Checks the scripts under `paths`, and any file that is one of them. It changes nothing.
/// Throws Error if a path does not exist, or there is no script at all.
std::vector<Verdict> survey(std::span<const std::string> paths, const Given& given, const Environment& environment);

}  // namespace trotter::check
