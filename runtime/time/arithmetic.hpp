#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/datetime.hpp"

// Arithmetic on the calendar, as Joda does it. Days and longer units keep the time on the wall clock when a zone's
// offset changes, and a day that a month lacks becomes its last.

namespace trotter {

/// A length of time on the calendar. Any part may be negative.
struct Period {
  /// Apart from the months, because 29 February plus a year and a month is 28 March.
  int64_t years = 0;
  int64_t months = 0;
  int64_t weeks = 0;
  int64_t days = 0;
  int64_t millis = 0;

  Period operator-() const { return {-years, -months, -weeks, -days, -millis}; }
  bool operator==(const Period&) const = default;
};

/// Reads an ISO 8601 period, such as `P1Y2M`, `P-1W` or `PT36H0.25S`.
std::optional<Period> parse_period(std::string_view text);

/// Adds each part in turn, from the years down. Throws Error if a DateTime cannot hold the result.
DateTime add_period(DateTime time, const Period& period);

/// The whole units, of `unit` milliseconds each, by which `end` is later than `start`.
template <int64_t unit>
int64_t units_between(DateTime end, DateTime start) {
  return (end.millis() - start.millis()) / unit;
}

/// The whole units by which `end` is later than `start`, on the calendar of `start`'s zone.
int64_t calendar_days_between(DateTime end, DateTime start);
int64_t calendar_months_between(DateTime end, DateTime start);
int64_t calendar_years_between(DateTime end, DateTime start);

enum class TimeUnit : uint8_t { year, month, week, day, hour, minute, second };

/// The start of the unit that `time` falls in, in its own zone. Weeks start on Monday.
DateTime start_of(TimeUnit unit, DateTime time);

}  // namespace trotter
