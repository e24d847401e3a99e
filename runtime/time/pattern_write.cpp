#include <algorithm>
#include <cstdlib>

#include "runtime/error.hpp"
#include "runtime/time/field_text.hpp"
#include "runtime/time/pattern_names.hpp"

namespace trotter {
namespace {

using namespace patterns;

/// The first week of a year is the one that holds 1 January, so a week belongs to the year of its Saturday.
int64_t saturday_of(const CivilTime& time) {
  return start_of_us_week(time.days) + 6;
}

inline int value_of(Part part, const CivilTime& time) {
  const auto [year, month, day] = time.date;
  switch (part) {
    case Part::era: return year > 0;
    case Part::century: return std::abs(year) / 100;
    case Part::year_of_era: return year > 0 ? year : 1 - year;
    case Part::year: return year;
    case Part::week_year: return iso_week(time.days).year;
    case Part::month: return month;
    case Part::week: return iso_week(time.days).week;
    case Part::day_of_year: return day_of_year(time.days);
    case Part::day: return day;
    case Part::weekday: return weekday(time.days);
    case Part::halfday: return time.hour / 12;
    case Part::hour: return time.hour;
    case Part::clock_hour: return (time.hour + 23) % 24 + 1;
    case Part::halfday_hour: return time.hour % 12;
    case Part::halfday_clock_hour: return (time.hour + 11) % 12 + 1;
    case Part::minute: return time.minute;
    case Part::second: return time.second;
    case Part::millisecond: return time.millisecond;
    case Part::us_week_year: return civil_from_days(saturday_of(time)).year;
    case Part::us_week: return (day_of_year(saturday_of(time)) + 6) / 7;
    case Part::us_week_of_month: return static_cast<int>(day + saturday_of(time) - time.days + 6) / 7;
    case Part::weekday_in_month: return (day + 6) / 7;
    case Part::zone: break;
  }
  return 0;
}

char* write_text(char* out, std::string_view text) {
  if (text.size() == 1) {
    *out = text[0];
    return out + 1;
  }
  return out + text.copy(out, text.size());
}

[[gnu::noinline]] char* write_zone_name(char* out, const Element& element, DateTime time, int64_t offset, Syntax syntax,
                                        std::string_view utc_name) {
  const bool java = syntax == Syntax::java;
  const std::string abbreviation = time.zone() == utc_zone ? std::string{utc_name} : zone_abbreviation(time);
  if (abbreviation.starts_with('+') || abbreviation.starts_with('-')) {
    return write_offset(write_text(out, java ? "GMT" : ""), offset, true);
  }
  if (element.width < 4) {
    return write_text(out, abbreviation);
  }
  const auto name = std::ranges::find(zone_names, abbreviation, &ZoneName::abbreviation);
  if (name == zone_names.end() || name->hours * millis_per_hour != offset) {
    throw Error{Diagnostic{.message = fmt::format("'zzzz' has no full name for the zone {}", zone_id(time.zone())),
                           .hint = "'z' writes a zone's abbreviation"}};
  }
  return write_text(out, name->full_name);
}

char* write_iso_offset(char* out, int64_t offset, int width) {
  if (offset == 0) {
    return write_text(out, "Z");
  }
  return write_offset(out, offset, width >= 3) - (width == 1 ? 2 : 0);
}

}  // namespace

[[gnu::flatten]] char* DatePattern::write(char* out, DateTime time) const {
  const int64_t offset = zone_offset(time.zone(), time.millis());
  const CivilTime civil = civil_time(time.millis() + offset);
  for (const Element& element : elements_) {
    switch (element.form) {
      case Form::literal: out = write_text(out, element.literal); break;
      case Form::number:
      case Form::signed_number: out = write_padded(out, value_of(element.part, civil), element.width); break;
      case Form::two_digit_year: out = write_two_digits(out, std::abs(value_of(element.part, civil)) % 100); break;
      case Form::fraction:
        std::fill_n(write_padded(out, civil.millisecond, 3), element.width - 3, '0');
        out += element.width;
        break;
      case Form::name: {
        const auto [names, first] = names_of(element.part);
        const std::string_view name = names[value_of(element.part, civil) - first];
        out = write_text(out, element.width < 4 ? name.substr(0, 3) : name);
        break;
      }
      case Form::offset: out = write_offset(out, offset, element.width == 2); break;
      case Form::iso_offset: out = write_iso_offset(out, offset, element.width); break;
      case Form::zone_id: out = write_text(out, zone_id(time.zone())); break;
      case Form::zone_name: out = write_zone_name(out, element, time, offset, syntax_, utc_name_); break;
    }
  }
  return out;
}

}  // namespace trotter
