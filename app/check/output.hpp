#pragma once

#include <span>
#include <string>

#include "app/check/verdict.hpp"

namespace trotter::check {

/// Each script's verdict and problems, the missing classes by use, and the totals.
std::string as_text(std::span<const Verdict> verdicts);

/// A list of `{path, runs, problems: [{kind, line, message}]}`.
std::string as_json(std::span<const Verdict> verdicts);

/// A file for `--lua` that defines all that Lua could supply. Each definition fails when it is called.
std::string as_skeleton(std::span<const Verdict> verdicts);

}  // namespace trotter::check
