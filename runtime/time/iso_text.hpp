#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "runtime/time/zone.hpp"

namespace trotter {

namespace detail {
// A failure has this zone, so that the result comes back in one register.
constexpr Zone no_zone = (1 << DateTime::zone_bits) - 1;
DateTime parse_iso_datetime(std::string_view text, Zone zone);
}  // namespace detail

/// Reads ISO 8601 text as Pig does: a calendar, week or ordinal date of any precision, then perhaps a time and an
/// offset. A space may stand for the `T`. The result keeps the text's offset; with none, the text is read in `zone`.
/// Gives nothing for other text, which is not trimmed, and for a time that does not exist.
inline std::optional<DateTime> parse_iso_datetime(std::string_view text, Zone zone) {
  const DateTime time = detail::parse_iso_datetime(text, zone);
  if (time.zone() == detail::no_zone) {
    return std::nullopt;
  }
  return time;
}

/// The room that `write_iso_datetime` needs.
constexpr size_t iso_datetime_room = 40;

/// Writes `2024-03-09T07:08:09.000Z`, or with an offset such as `+05:30`, and returns the end of it.
char* write_iso_datetime(char* out, DateTime time);

}  // namespace trotter
