#pragma once

#include "runtime/text/regex.hpp"
#include "udf/function.hpp"

namespace trotter {

/// A cache that already holds the call's pattern, its second argument, if that is constant. Throws Error if it is
/// malformed, so that the job fails before it starts.
RegexCache checked_patterns_of(const Call& call, Regex::Mode mode = Regex::Mode::search);

}  // namespace trotter
