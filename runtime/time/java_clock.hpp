#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/time/zone.hpp"

// The days and instants that java.sql.Date and Timestamp store. Their calendar is Julian before 15 October 1582, and
// trotter's is Gregorian throughout. Converting keeps what the calendar and the clock show.

namespace trotter {

constexpr int64_t first_gregorian_day = -141'427;
/// From 1 March of the Julian year 0 to 1970.
constexpr int64_t julian_epoch_days = 719'470;

constexpr int64_t days_to_java(int64_t days) {
  if (days >= first_gregorian_day) {
    return days;
  }
  const auto [year, month, day] = civil_from_days(days);
  const int64_t years = year - (month <= 2);
  return years * 365 + floor_divide(years, 4) + (153 * ((month + 9) % 12) + 2) / 5 + day - 1 - julian_epoch_days;
}

/// A 29 February that only the Julian calendar has becomes 1 March.
constexpr int64_t days_from_java(int64_t days) {
  if (days >= first_gregorian_day) {
    return days;
  }
  const int64_t years = floor_divide(4 * (days + julian_epoch_days) + 3, 1461);
  const int64_t since_march = days + julian_epoch_days - years * 365 - floor_divide(years, 4);
  return days_from_civil({static_cast<int>(years), 3, 1}) + since_march;
}

/// Converts between a zone's clock and instants. Both are in milliseconds since 1970.
class JavaClock {
 public:
  explicit JavaClock(Zone zone)
      : zone_{zone},
        standard_offset_{std::min(zone_offset(zone, days_from_civil({2030, 1, 1}) * millis_per_day),
                                  zone_offset(zone, days_from_civil({2030, 7, 1}) * millis_per_day))} {}

  [[nodiscard]] int64_t local(int64_t instant) const {
    return move_day(instant + (instant < first_rule ? standard_offset_ : zone_offset(zone_, instant)), days_from_java);
  }
  [[nodiscard]] int64_t instant(int64_t local) const {
    return local - standard_offset_ < first_rule ? move_day(local, days_to_java) - standard_offset_
                                                 : later_instant(zone_, local);
  }

 private:
  /// java.util.TimeZone has no rules before 1900, and uses today's standard time there.
  static constexpr int64_t first_rule = days_from_civil({1900, 1, 1}) * millis_per_day;

  static int64_t move_day(int64_t millis, int64_t (*convert)(int64_t)) {
    return convert(floor_divide(millis, millis_per_day)) * millis_per_day + floor_remainder(millis, millis_per_day);
  }

  Zone zone_;
  int64_t standard_offset_;
};

}  // namespace trotter
