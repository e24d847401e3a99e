#pragma once

#include <string_view>

#include "runtime/memory/arena.hpp"
#include "runtime/time/iso_text.hpp"
#include "runtime/time/pattern.hpp"
#include "udf/function.hpp"

// What the functions that read or write datetimes as text have in common.

namespace trotter {

inline Zone default_zone(const Call& call) {
  return default_zone(call.environment->settings);
}

/// As `parse_iso_datetime`, but throws Error for text that it cannot read.
DateTime require_iso_datetime(std::string_view text, Zone zone);

/// Compiles a Joda pattern that is to be read with. Throws Error if it cannot be.
DatePattern reading_pattern(std::string_view text);

std::string_view iso_text(DateTime time, Arena& arena);
std::string_view pattern_text(DateTime time, const DatePattern& pattern, Arena& arena);

}  // namespace trotter
