#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/datetime.hpp"
#include "runtime/time/civil.hpp"
#include "runtime/time/maybe_number.hpp"

// Any thread may call these. The time zone database is loaded when a named zone other than UTC is first asked for.

namespace trotter {

class Settings;

/// A DateTime's zone code. Below `first_named_zone` it is an offset in minutes, modulo that number. From there on it
/// is a place in the time zone database, so processes that have the same database agree on it.
using Zone = uint16_t;
constexpr Zone utc_zone = 0;
constexpr Zone first_named_zone = 2 * 24 * 60;

/// Requires an offset, east of Greenwich, of less than a day either way.
constexpr Zone fixed_zone(int minutes) {
  return static_cast<Zone>(minutes < 0 ? minutes + first_named_zone : minutes);
}

/// The zone with an identifier of Joda's: `UTC`, `+05:30`, `-0800`, `Europe/Paris`.
std::optional<Zone> find_zone(std::string_view id);
/// As `find_zone`, but throws Error if there is none.
Zone require_zone(std::string_view id);
/// The same for java.util.TimeZone's identifiers, which also include `GMT+8`, `GMT-05:30` and `PST`.
Zone require_java_zone(std::string_view id);
/// The zone of times that name none: the setting `pig.datetime.default.tz`, else TZ, else the system's.
/// It may load the database, so ask only when there is a datetime to make. Throws Error for a bad setting.
Zone default_zone(const Settings& settings);

/// `UTC`, `+05:30` or `Europe/Paris`.
std::string zone_id(Zone zone);
/// `UTC`, `+05:30`, or a named zone's letters at that instant: `CET`, `CEST`.
std::string zone_abbreviation(DateTime time);

namespace detail {
int64_t named_zone_offset(Zone zone, int64_t millis);
int64_t named_zone_instant(Zone zone, int64_t local);
}  // namespace detail

/// The milliseconds by which a zone's clocks are ahead of UTC at an instant.
inline int64_t zone_offset(Zone zone, int64_t millis) {
  if (zone >= first_named_zone) {
    return detail::named_zone_offset(zone, millis);
  }
  return (zone < first_named_zone / 2 ? zone : zone - first_named_zone) * millis_per_minute;
}

inline int64_t local_millis(DateTime time) {
  return time.millis() + zone_offset(time.zone(), time.millis());
}

inline CivilTime civil_time(DateTime time) {
  return civil_time(local_millis(time));
}

/// The instant when a zone's clocks show `local`: the earlier if they show it twice. If they skip it, the instant
/// when they would have shown it had they not changed.
inline int64_t lenient_instant(Zone zone, int64_t local) {
  return zone >= first_named_zone ? detail::named_zone_instant(zone, local) : local - zone_offset(zone, 0);
}

/// As `lenient_instant`, but nothing if the clocks skip that time.
inline MaybeNumber exact_instant(Zone zone, int64_t local) {
  const int64_t millis = lenient_instant(zone, local);
  if (zone >= first_named_zone && millis + zone_offset(zone, millis) != local) {
    return std::nullopt;
  }
  return millis;
}

/// As `lenient_instant`, but the later if the clocks show it twice, as java.util.Calendar has it.
int64_t later_instant(Zone zone, int64_t local);

/// The system's clock, in milliseconds since 1970.
int64_t current_millis();

/// The setting in which a session notes that clock before each job, so that the whole job agrees on the time.
constexpr std::string_view job_start_setting = "pig.job.submitted.timestamp";

/// Whether a DateTime can hold an instant.
constexpr bool fits_datetime(int64_t millis) {
  constexpr int64_t limit = int64_t{1} << (63 - DateTime::zone_bits);
  return millis >= -limit && millis < limit;
}

/// Throws Error if a DateTime cannot hold the instant.
DateTime checked_datetime(int64_t millis, Zone zone);

}  // namespace trotter
