#include "runtime/time/arithmetic.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "runtime/error.hpp"
#include "runtime/time/field_text.hpp"
#include "runtime/time/zone.hpp"

namespace trotter {
namespace {

struct Designator {
  char letter;
  int64_t Period::* part;
  int64_t scale = 1;
};

constexpr Designator date_designators[] = {
    {'Y', &Period::years}, {'M', &Period::months}, {'W', &Period::weeks}, {'D', &Period::days}};
constexpr Designator time_designators[] = {{'H', &Period::millis, millis_per_hour},
                                           {'M', &Period::millis, millis_per_minute},
                                           {'S', &Period::millis, millis_per_second}};

/// Adds to `period` those of the parts that come next, and says whether there were any.
bool read_parts(FieldReader& reader, std::span<const Designator> designators, Period& period) {
  bool any = false;
  for (const auto& [letter, part, scale] : designators) {
    FieldReader attempt = reader;
    const bool negative = attempt.rest().starts_with('-');
    const auto count = attempt.signed_number(18);
    const bool has_point = letter == 'S' && (attempt.skip('.') || attempt.skip(','));
    const int64_t fraction = has_point ? attempt.fraction(18, scale).value_or(0) : 0;
    if (count && std::abs(*count) <= INT32_MAX && attempt.skip(letter)) {
      period.*part += *count * scale + (negative ? -fraction : fraction);
      reader = attempt;
      any = true;
    }
  }
  return any;
}

DateTime at_local(Zone zone, int64_t local) {
  return checked_datetime(fits_datetime(local) ? lenient_instant(zone, local) : local, zone);
}

int64_t month_number(CivilDate date) {
  return int64_t{date.year} * 12 + date.month - 1;
}

DateTime add_months(DateTime time, int64_t count) {
  const int64_t local = local_millis(time);
  const CivilTime civil = civil_time(local);
  const int64_t month = month_number(civil.date) + count;
  if (std::abs(month) > int64_t{max_year} * 12) {
    fail("cannot add {} months: a datetime's year must be within {} of year 0", count, max_year);
  }
  const int64_t days = days_from_civil(date_in_month(month, civil.date.day));
  return at_local(time.zone(), local + (days - civil.days) * millis_per_day);
}

DateTime add_days(DateTime time, int64_t count) {
  return at_local(time.zone(), local_millis(time) + count * millis_per_day);
}

int64_t local_in_zone_of(DateTime time, DateTime other) {
  return local_millis({time.millis(), other.zone()});
}

/// Both are local milliseconds.
int64_t whole_months(int64_t end, int64_t start) {
  if (end < start) {
    return -whole_months(start, end);
  }
  const CivilTime last = civil_time(end);
  const CivilTime first = civil_time(start);
  const int64_t month = month_number(last.date);
  const int64_t anniversary =
      start + (days_from_civil(date_in_month(month, first.date.day)) - first.days) * millis_per_day;
  return month - month_number(first.date) - (end < anniversary);
}

}  // namespace

std::optional<Period> parse_period(std::string_view text) {
  FieldReader reader{text};
  Period period;
  if (!reader.skip('P')) {
    return std::nullopt;
  }
  read_parts(reader, date_designators, period);
  const bool whole = !reader.skip('T') || read_parts(reader, time_designators, period);
  return whole && reader.done() ? std::optional{period} : std::nullopt;
}

DateTime add_period(DateTime time, const Period& period) {
  for (const int64_t months : {period.years * 12, period.months}) {
    time = months == 0 ? time : add_months(time, months);
  }
  for (const int64_t days : {period.weeks * 7, period.days}) {
    time = days == 0 ? time : add_days(time, days);
  }
  return checked_datetime(time.millis() + period.millis, time.zone());
}

int64_t calendar_days_between(DateTime end, DateTime start) {
  return (local_in_zone_of(end, start) - local_millis(start)) / millis_per_day;
}

int64_t calendar_months_between(DateTime end, DateTime start) {
  return whole_months(local_in_zone_of(end, start), local_millis(start));
}

int64_t calendar_years_between(DateTime end, DateTime start) {
  return calendar_months_between(end, start) / 12;
}

DateTime start_of(TimeUnit unit, DateTime time) {
  const int64_t local = local_millis(time);
  const int64_t today = floor_divide(local, millis_per_day);
  const auto at_midnight = [&](int64_t days) { return at_local(time.zone(), days * millis_per_day); };
  // Within a day the offset is kept, so that an hour which the clocks repeat is not confused with its twin.
  const auto rounded = [&](int64_t step) {
    return DateTime{time.millis() - floor_remainder(local, step), time.zone()};
  };
  switch (unit) {
    case TimeUnit::year: return at_midnight(today - day_of_year(today) + 1);
    case TimeUnit::month: return at_midnight(today - civil_from_days(today).day + 1);
    case TimeUnit::week: return at_midnight(today - weekday(today) + 1);
    case TimeUnit::day: return at_midnight(today);
    case TimeUnit::hour: return rounded(millis_per_hour);
    case TimeUnit::minute: return rounded(millis_per_minute);
    case TimeUnit::second: break;
  }
  return rounded(millis_per_second);
}

}  // namespace trotter
