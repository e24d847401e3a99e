#pragma once

#include "runtime/time/zone.hpp"
#include "udf/hive/time_text.hpp"
#include "udf/lua/frame.hpp"

// Between each language's times and the one kind that Lua sees.

namespace trotter::lua {

inline Moment moment_of(DateTime time) {
  return {.millis = static_cast<double>(time.millis()), .zone = time.zone()};
}

inline Moment moment_of(hive::Wide timestamp, Moment::Style style = Moment::Style::timestamp) {
  const auto [seconds, nanos] = hive::split_seconds(timestamp);
  const int64_t millis = seconds * 1000 + nanos / 1'000'000;
  return {.millis = static_cast<double>(millis), .nanos = nanos % 1'000'000, .style = style};
}

/// One with no zone is in UTC.
inline DateTime datetime_of(Moment moment) {
  return checked_datetime(static_cast<int64_t>(moment.millis), moment.zone);
}

/// What its clock shows.
inline hive::Wide timestamp_of(Moment moment) {
  return hive::Wide{local_millis(datetime_of(moment))} * 1'000'000 + moment.nanos;
}

}  // namespace trotter::lua
