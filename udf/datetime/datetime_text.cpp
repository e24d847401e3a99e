#include "udf/datetime/datetime_text.hpp"

#include "runtime/error.hpp"

namespace trotter {
namespace {

std::string_view keep(char* start, char* end, Arena& arena) {
  arena.trim(end);
  return {start, end};
}

}  // namespace

DateTime require_iso_datetime(std::string_view text, Zone zone) {
  if (const auto time = parse_iso_datetime(text, zone)) {
    return *time;
  }
  throw Error{Diagnostic{.message = fmt::format("{} is not an ISO 8601 date or time", quote(text)),
                         .hint = "ToDate reads other text if it is given a pattern, such as 'dd/MM/yyyy'"}};
}

DatePattern reading_pattern(std::string_view text) {
  DatePattern pattern{text};
  pattern.require_parsable();
  return pattern;
}

std::string_view iso_text(DateTime time, Arena& arena) {
  char* start = arena.allocate(iso_datetime_room);
  return keep(start, write_iso_datetime(start, time), arena);
}

std::string_view pattern_text(DateTime time, const DatePattern& pattern, Arena& arena) {
  char* start = arena.allocate(pattern.room());
  return keep(start, pattern.write(start, time), arena);
}

}  // namespace trotter
