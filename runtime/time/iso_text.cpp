#include "runtime/time/iso_text.hpp"

#include <cstdlib>

#include "runtime/memory/bytes.hpp"
#include "runtime/time/field_text.hpp"

namespace trotter {
namespace {

constexpr size_t date_size = sizeof "yyyy-MM-dd" - 1;
constexpr size_t date_and_time_size = sizeof "yyyy-MM-ddTHH:mm:ss" - 1;

constexpr DateTime no_time{0, detail::no_zone};

struct ThreePairs {
  bool valid;
  int first;
  int second;
  int third;
};

/// Reads `12-34-56` from eight bytes, with the given separator.
ThreePairs read_three_pairs(const char* text, char separator) {
  constexpr uint64_t separators = 0x0000'0100'0001'0000;
  const uint64_t digits = load<uint64_t>(text) ^ (0x3030'0030'3000'3030 | separators * separator);
  // Adding this sets the top bit of a digit above 9, and of a separator that differs at all.
  const uint64_t faults = ((digits + 0x7676'7F76'767F'7676) | digits) & 0x8080'8080'8080'8080;
  const uint64_t pairs = digits * 10 + (digits >> 8);
  return {faults == 0, static_cast<uint8_t>(pairs), static_cast<uint8_t>(pairs >> 24),
          static_cast<uint8_t>(pairs >> 48)};
}

/// The day of `yyyy-MM-dd`.
MaybeNumber read_usual_date(const char* text) {
  const unsigned thousands = text[0] - '0';
  const unsigned hundreds = text[1] - '0';
  const auto [valid, year, month, day] = read_three_pairs(text + 2, '-');
  if (!valid || thousands > 9 || hundreds > 9) {
    return std::nullopt;
  }
  const CivilDate date{static_cast<int>(thousands * 1000 + hundreds * 100) + year, month, day};
  return is_valid(date) ? MaybeNumber{days_from_civil(date)} : std::nullopt;
}

/// The milliseconds of `HH:mm:ss`.
MaybeNumber read_usual_time(const char* text) {
  const auto [valid, hour, minute, second] = read_three_pairs(text, ':');
  if (!valid || hour > 23 || minute > 59 || second > 59) {
    return std::nullopt;
  }
  return (hour * 3600 + minute * 60 + second) * millis_per_second;
}

/// `.SSS`, if no more digits follow.
MaybeNumber read_usual_millis(FieldReader& reader) {
  const std::string_view text = reader.rest();
  if (text.size() < 4 || (text.size() > 4 && text[4] >= '0' && text[4] <= '9')) {
    return std::nullopt;
  }
  const uint32_t digits = load<uint32_t>(text.data()) ^ 0x3030'302E;
  if (((digits + 0x7676'767F) | digits) & 0x8080'8080) {
    return std::nullopt;
  }
  reader.advance(4);
  return (digits >> 8 & 0xFF) * 100 + (digits >> 16 & 0xFF) * 10 + (digits >> 24);
}

/// A number from 1 up, or 0 if there is none.
int read_ordinal(FieldReader& reader, int digits) {
  return static_cast<int>(reader.number(digits).value_or(0));
}

MaybeNumber read_any_date(FieldReader& reader) {
  const auto number = reader.signed_number(9);
  if (!number || std::abs(*number) > max_year) {
    return std::nullopt;
  }
  const auto year = static_cast<int>(*number);
  if (!reader.skip('-')) {
    return days_from_civil({year, 1, 1});
  }
  if (reader.skip('W')) {
    const int week = read_ordinal(reader, 2);
    const int day = reader.skip('-') ? read_ordinal(reader, 1) : 1;
    const bool valid = week >= 1 && week <= weeks_in_year(year) && day >= 1 && day <= 7;
    return valid ? MaybeNumber{days_from_iso_week({year, week}) + day - 1} : std::nullopt;
  }
  const int month = read_ordinal(reader, 2);
  if (reader.at_digit()) {
    const int day = month * 10 + read_ordinal(reader, 1);
    const bool valid = day >= 1 && day <= 365 + is_leap_year(year);
    return valid ? MaybeNumber{days_from_civil({year, 1, 1}) + day - 1} : std::nullopt;
  }
  const CivilDate date{year, month, reader.skip('-') ? read_ordinal(reader, 2) : 1};
  return is_valid(date) ? MaybeNumber{days_from_civil(date)} : std::nullopt;
}

/// Gives 0 if there is no decimal point.
inline MaybeNumber read_fraction(FieldReader& reader, int64_t unit) {
  return reader.skip('.') || reader.skip(',') ? reader.fraction(9, unit) : 0;
}

/// Hours, then perhaps minutes and seconds. The last of them may have a fraction.
MaybeNumber read_any_time(FieldReader& reader) {
  int64_t millis = 0;
  int64_t unit = millis_per_hour;
  for (;; unit /= 60) {
    const auto count = reader.number(2);
    if (!count || *count >= (unit == millis_per_hour ? 24 : 60)) {
      return std::nullopt;
    }
    millis += *count * unit;
    if (unit == millis_per_second || !reader.skip(':')) {
      break;
    }
  }
  const auto fraction = read_fraction(reader, unit);
  return fraction ? MaybeNumber{millis + *fraction} : std::nullopt;
}

/// Places a wall-clock time by the offset that follows it, or else in `zone`.
inline DateTime read_offset(FieldReader reader, int64_t local, Zone zone) {
  if (reader.done()) {
    const auto millis = exact_instant(zone, local);
    return millis ? DateTime{*millis, zone} : no_time;
  }
  const auto offset = reader.offset();
  if (!offset || !reader.done()) {
    return no_time;
  }
  return DateTime{local - *offset, fixed_zone(static_cast<int>(*offset / millis_per_minute))};
}

[[gnu::noinline]] DateTime parse_any_form(std::string_view text, Zone zone) {
  FieldReader reader{text};
  const auto days = read_any_date(reader);
  const bool at_usual_separator = text.size() - reader.rest().size() == date_size;
  if (!days || !(reader.done() || reader.skip('T') || (at_usual_separator && reader.skip(' ')))) {
    return no_time;
  }
  const auto time = reader.at_digit() ? read_any_time(reader) : 0;
  return time ? read_offset(reader, *days * millis_per_day + *time, zone) : no_time;
}

}  // namespace

[[gnu::flatten]] DateTime detail::parse_iso_datetime(std::string_view text, Zone zone) {
  const bool has_time = text.size() >= date_and_time_size && (text[date_size] == 'T' || text[date_size] == ' ');
  if (!has_time && text.size() != date_size) {
    return parse_any_form(text, zone);
  }
  const auto days = read_usual_date(text.data());
  const auto time = has_time ? read_usual_time(text.data() + date_size + 1) : 0;
  if (!days || !time) {
    return parse_any_form(text, zone);
  }
  FieldReader reader{text};
  reader.advance(has_time ? date_and_time_size : date_size);
  const auto millis = read_usual_millis(reader);
  const auto fraction = millis ? millis : read_fraction(reader, millis_per_second);
  return fraction ? read_offset(reader, *days * millis_per_day + *time + *fraction, zone) : no_time;
}

[[gnu::flatten]] char* write_iso_datetime(char* out, DateTime time) {
  const int64_t offset = zone_offset(time.zone(), time.millis());
  const CivilTime civil = civil_time(time.millis() + offset);
  const auto write = [&out](char separator, int value) {
    *out = separator;
    out = write_two_digits(out + 1, value);
  };
  out = write_padded(out, civil.date.year, 4);
  write('-', civil.date.month);
  write('-', civil.date.day);
  write('T', civil.hour);
  write(':', civil.minute);
  write(':', civil.second);
  write('.', civil.millisecond / 10);
  *out++ = static_cast<char>('0' + civil.millisecond % 10);
  if (offset == 0) {
    *out++ = 'Z';
    return out;
  }
  out = write_offset(out, offset, true);
  // Before standard time, a place kept its own mean time.
  if (const auto seconds = static_cast<int>(std::abs(offset) / millis_per_second % 60)) {
    write(':', seconds);
  }
  return out;
}

}  // namespace trotter
