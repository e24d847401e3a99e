#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include "runtime/time/field_text.hpp"
#include "runtime/time/pattern_names.hpp"

namespace trotter {
namespace {

using namespace patterns;

constexpr uint32_t bit(Part part) {
  return 1U << std::to_underlying(part);
}

/// What the text said.
class Fields {
 public:
  explicit Fields(Zone assumed) : zone{assumed} {}

  /// Whether there was a value to set.
  bool set(Part part, MaybeNumber value) {
    if (!value || std::abs(*value) > INT32_MAX) {
      return false;
    }
    values_[std::to_underlying(part)] = static_cast<int>(*value);
    present_ |= bit(part);
    return true;
  }
  [[nodiscard]] uint32_t present() const { return present_; }
  [[nodiscard]] bool has(Part part) const { return present_ & bit(part); }
  [[nodiscard]] int get(Part part, int otherwise = 0) const {
    return has(part) ? values_[std::to_underlying(part)] : otherwise;
  }

  Zone zone;
  MaybeNumber offset;

 private:
  std::array<int, std::to_underlying(Part::zone)> values_;
  uint32_t present_ = 0;
};

/// The full name or its first three letters.
MaybeNumber read_name(FieldReader& reader, Part part) {
  if (part == Part::era && reader.skip("BCE")) {
    return 0;
  }
  if (part == Part::era && reader.skip("CE")) {
    return 1;
  }
  const auto [names, first] = names_of(part);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string_view start = names[i].substr(0, 3);
    if (reader.skip(start)) {
      reader.skip(names[i].substr(start.size()));
      return first + static_cast<int64_t>(i);
    }
  }
  return std::nullopt;
}

/// Any other count of digits, or a sign, gives the whole year.
MaybeNumber read_two_digit_year(FieldReader& reader, const Element& element, int earliest_year) {
  const FieldReader start = reader;
  const auto year = reader.signed_number(element.most_digits);
  if (year && start.at_digit() && reader.since(start) == 2) {
    return earliest_year + floor_remainder(*year - earliest_year, 100);
  }
  return element.abutting ? std::nullopt : year;
}

/// The longest identifier that the text starts with.
[[gnu::noinline]] bool read_zone_id(FieldReader& reader, Fields& fields) {
  constexpr size_t longest_id = 32;
  for (std::string_view id = reader.rest().substr(0, longest_id); !id.empty(); id.remove_suffix(1)) {
    if (const auto zone = find_zone(id)) {
      fields.zone = *zone;
      fields.offset = std::nullopt;
      reader.advance(id.size());
      return true;
    }
  }
  return false;
}

[[gnu::noinline]] bool read_joda_zone_name(FieldReader& reader, Fields& fields) {
  for (const ZoneName& name : zone_names) {
    if (!name.id.empty() && reader.skip(name.abbreviation)) {
      fields.zone = require_zone(name.id);
      fields.offset = std::nullopt;
      return true;
    }
  }
  return false;
}

[[gnu::noinline]] MaybeNumber read_java_zone(FieldReader& reader) {
  for (const ZoneName& name : zone_names) {
    if (reader.skip(name.full_name) || reader.skip(name.abbreviation)) {
      const bool shifted = name.hours == 0 && (reader.rest().starts_with('+') || reader.rest().starts_with('-'));
      return shifted ? reader.offset() : name.hours * millis_per_hour;
    }
  }
  return reader.offset();
}

bool read_zone(FieldReader& reader, Form form, Syntax syntax, Fields& fields) {
  if (form == Form::zone_id) {
    return read_zone_id(reader, fields);
  }
  if (form == Form::zone_name && syntax == Syntax::joda) {
    return read_joda_zone_name(reader, fields);
  }
  const bool has_sign = reader.rest().starts_with('+') || reader.rest().starts_with('-');
  fields.offset = syntax == Syntax::java && !has_sign ? read_java_zone(reader) : reader.offset();
  return static_cast<bool>(fields.offset);
}

/// Moves a day so that one of its parts has `value`, keeping the lesser parts where it can. With `to_start`, it
/// moves to the first day that has the value instead.
MaybeNumber with_part(int64_t days, Part part, int value, bool to_start) {
  CivilDate date = civil_from_days(days);
  const auto within = [value](int least, int most, int64_t result) {
    return value >= least && value <= most ? MaybeNumber{result} : std::nullopt;
  };
  if (std::abs(value) > (part == Part::century ? max_year / 100 - 1 : max_year)) {
    return std::nullopt;
  }
  switch (part) {
    case Part::era: date.year = (date.year > 0) == (value == 1) ? date.year : -date.year; break;
    case Part::century: date.year = value * 100 + (to_start ? 0 : std::abs(date.year) % 100); break;
    case Part::year: date.year = value; break;
    case Part::year_of_era:
      if (value == 0) {
        return std::nullopt;
      }
      date.year = date.year > 0 ? value : 1 - value;
      break;
    case Part::month:
      if (value < 1 || value > 12) {
        return std::nullopt;
      }
      date.month = value;
      break;
    case Part::week_year: {
      const int week = std::min(iso_week(days).week, weeks_in_year(value));
      return to_start ? days_from_iso_week({value, 1}) : days_from_iso_week({value, week}) + weekday(days) - 1;
    }
    case Part::week: {
      const int year = iso_week(days).year;
      return within(1, weeks_in_year(year), days_from_iso_week({year, value}) + (to_start ? 0 : weekday(days) - 1));
    }
    case Part::day_of_year: return within(1, 365 + is_leap_year(date.year), days - day_of_year(days) + value);
    case Part::day: return within(1, days_in_month(date.year, date.month), days - date.day + value);
    default: return within(1, 7, days - weekday(days) + value);
  }
  if (to_start) {
    return days_from_civil({date.year, part == Part::month ? date.month : 1, 1});
  }
  return days_from_civil({date.year, date.month, std::min(date.day, days_in_month(date.year, date.month))});
}

constexpr uint32_t date_parts = bit(Part::halfday) - 1;

/// Sets each part in turn from the greatest, and then again, because a week or weekday may have left the year.
[[gnu::noinline]] MaybeNumber any_joda_date(Fields fields) {
  const bool has_time = fields.present() & ~date_parts;
  if ((fields.present() & date_parts) != 0 && (fields.present() & (bit(Part::month) - 1)) == 0) {
    fields.set(Part::year, 2000);
  }
  MaybeNumber days = 0;
  for (const bool first_pass : {true, false}) {
    for (uint32_t left = fields.present() & date_parts; left != 0 && days; left &= left - 1) {
      const auto part = static_cast<Part>(std::countr_zero(left));
      const bool to_start = first_pass || (std::has_single_bit(left) && !has_time);
      days = with_part(*days, part, fields.get(part), to_start);
    }
  }
  return days;
}

MaybeNumber joda_date(const Fields& fields) {
  if ((fields.present() & date_parts & ~(bit(Part::month) | bit(Part::day))) != bit(Part::year)) {
    return any_joda_date(fields);
  }
  const CivilDate date{fields.get(Part::year), fields.get(Part::month, 1), fields.get(Part::day, 1)};
  return is_valid(date) && std::abs(date.year) <= max_year ? MaybeNumber{days_from_civil(date)} : std::nullopt;
}

int64_t time_of_day(int64_t hour, const Fields& fields) {
  return hour * millis_per_hour + fields.get(Part::minute) * millis_per_minute +
         fields.get(Part::second) * millis_per_second + fields.get(Part::millisecond);
}

MaybeNumber joda_local_millis(const Fields& fields) {
  const auto days = joda_date(fields);
  bool valid = days && fields.get(Part::hour) < 24 && fields.get(Part::minute) < 60 && fields.get(Part::second) < 60;
  int hour = fields.get(Part::hour, fields.get(Part::halfday) * 12);
  if (fields.present() & (bit(Part::clock_hour) | bit(Part::halfday_hour) | bit(Part::halfday_clock_hour))) {
    const int clock = fields.get(Part::clock_hour, (hour + 23) % 24 + 1);
    const int in_halfday = fields.get(Part::halfday_hour, clock % 12);
    const int halfday_clock = fields.get(Part::halfday_clock_hour, (in_halfday + 11) % 12 + 1);
    valid &= clock >= 1 && clock <= 24 && in_halfday < 12 && halfday_clock >= 1 && halfday_clock <= 12;
    hour = clock % 24 / 12 * 12 + halfday_clock % 12;
  }
  return valid ? MaybeNumber{*days * millis_per_day + time_of_day(hour, fields)} : std::nullopt;
}

[[gnu::noinline]] MaybeNumber java_local_millis(const Fields& fields) {
  const int year_of_era = fields.get(Part::us_week_year, fields.get(Part::year_of_era, 1970));
  const int64_t year = fields.get(Part::era, 1) == 1 ? year_of_era : 1 - int64_t{year_of_era};
  const bool by_week = fields.has(Part::us_week_year) || (fields.has(Part::us_week) && !fields.has(Part::day));
  const bool by_ordinal = fields.has(Part::day_of_year) && !fields.has(Part::day);
  const int64_t months = year * 12 + (by_week || by_ordinal ? 0 : fields.get(Part::month, 1) - 1);
  if (std::abs(months) > int64_t{max_year} * 12) {
    return std::nullopt;
  }
  int64_t days = days_from_civil(date_in_month(months, 1));
  if (by_week) {
    days = start_of_us_week(days) + (fields.get(Part::us_week, 1) - int64_t{1}) * 7 + fields.get(Part::weekday) % 7;
  } else if (by_ordinal || fields.has(Part::day)) {
    days += fields.get(by_ordinal ? Part::day_of_year : Part::day) - 1;
  } else if (fields.has(Part::weekday)) {
    days += floor_remainder(fields.get(Part::weekday) - weekday(days), 7);
  }
  const auto clock = [&](Part part, int top, Part from_zero, int otherwise) {
    return fields.get(part) == top ? 0 : fields.get(part, fields.get(from_zero, otherwise));
  };
  const int in_halfday = clock(Part::halfday_clock_hour, 12, Part::halfday_hour, 0);
  const int hour = clock(Part::clock_hour, 24, Part::hour, fields.get(Part::halfday) * 12 + in_halfday);
  return days * millis_per_day + time_of_day(hour, fields);
}

std::optional<DatePattern::Parsed> resolve(const Fields& fields, Syntax syntax) {
  const auto local = syntax == Syntax::joda ? joda_local_millis(fields) : java_local_millis(fields);
  if (!local || !fits_datetime(std::abs(*local) + millis_per_day)) {
    return std::nullopt;
  }
  if (fields.offset) {
    return {{{*local - *fields.offset, fields.zone}, fixed_zone(static_cast<int>(*fields.offset / millis_per_minute))}};
  }
  if (syntax == Syntax::java) {
    return {{{later_instant(fields.zone, *local), fields.zone}}};
  }
  const auto millis = exact_instant(fields.zone, *local);
  return millis ? std::optional{DatePattern::Parsed{{*millis, fields.zone}}} : std::nullopt;
}

}  // namespace

[[gnu::flatten]] std::optional<DatePattern::Parsed> DatePattern::parse(std::string_view text, Zone zone) const {
  FieldReader reader{text};
  Fields fields{zone};
  for (const Element& element : elements_) {
    if (element.form == Form::literal) {
      if (!(element.literal.size() == 1 ? reader.skip(element.literal[0]) : reader.skip(element.literal))) {
        return std::nullopt;
      }
      continue;
    }
    while (syntax_ == Syntax::java && (reader.skip(' ') || reader.skip('\t'))) {
    }
    const Part part = element.part;
    bool matched = false;
    switch (element.form) {
      case Form::number: matched = fields.set(part, reader.number(element.most_digits)); break;
      case Form::signed_number: matched = fields.set(part, reader.signed_number(element.most_digits)); break;
      case Form::two_digit_year:
        matched = fields.set(part, read_two_digit_year(reader, element, earliest_year_));
        break;
      case Form::fraction: matched = fields.set(part, reader.fraction(element.most_digits, millis_per_second)); break;
      case Form::name: matched = fields.set(part, read_name(reader, part)); break;
      default: matched = read_zone(reader, element.form, syntax_, fields);
    }
    if (!matched) {
      return std::nullopt;
    }
  }
  return reader.done() || syntax_ == Syntax::java ? resolve(fields, syntax_) : std::nullopt;
}

}  // namespace trotter
