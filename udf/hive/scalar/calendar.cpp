// Moving about the calendar.

#include <cmath>

#include "udf/hive/scalar/times.hpp"
#include "udf/string/letter_case.hpp"

namespace trotter::hive {
namespace {

/// Sums and differences of days wrap, as Hive's do.
template <int sign>
Overload day_arithmetic(Type second, Type result) {
  const auto kernel = [result](const Batch& arguments, Arena& arena) {
    const auto combine = [](uint32_t a, uint32_t b) { return static_cast<int32_t>(sign > 0 ? a + b : a - b); };
    return retyped(map_every_pair<uint32_t>(arguments, arena, combine), result);
  };
  return reading_text({.parameters = std::vector{Date::type(), second}, .bind = [=](const Call&) {
                         return BoundFunction{.result = {.type = result}, .kernel = kernel, .cheap = true};
                       }});
}

int64_t month_number(CivilDate date) {
  return date.year * int64_t{12} + date.month - 1;
}

bool ends_month(CivilDate date) {
  return date.day == days_in_month(date.year, date.month);
}

constexpr int longest_month = 31;

Text day_in_month(int64_t month, int day, Arena& arena) {
  return date_text(static_cast<int32_t>(days_from_civil(date_in_month(month, day))), arena);
}

Text add_months(Date start, int32_t months, Arena& arena) {
  const CivilDate date = civil_from_days(start.value);
  return day_in_month(month_number(date) + months, ends_month(date) ? longest_month : date.day, arena);
}

Text last_day(Date date, Arena& arena) {
  return day_in_month(month_number(civil_from_days(date.value)), longest_month, arena);
}

double months_between(Timestamp end, Timestamp start) {
  const auto locate = [](Timestamp time) {
    const int64_t seconds = split_seconds(time.value.value).seconds;
    return std::pair{civil_from_days(floor_divide(seconds, seconds_per_day)),
                     floor_remainder(seconds, seconds_per_day)};
  };
  const auto [end_date, end_clock] = locate(end);
  const auto [start_date, start_clock] = locate(start);
  const int64_t months = month_number(end_date) - month_number(start_date);
  if (end_date.day == start_date.day || (ends_month(end_date) && ends_month(start_date))) {
    return static_cast<double>(months);
  }
  constexpr int64_t seconds_per_month = longest_month * seconds_per_day;
  constexpr int64_t eight_places = 100'000'000;
  const int64_t seconds =
      months * seconds_per_month + (end_date.day - start_date.day) * seconds_per_day + end_clock - start_clock;
  return static_cast<double>(divide_rounding(Wide{seconds} * eight_places, seconds_per_month)) / eight_places;
}

std::optional<Text> next_day(Date date, Text name, Arena& arena) {
  for (int day = 1; day <= 7; ++day) {
    const Text whole = weekday_names[day - 1];
    if (equals_ignoring_case(name, name.size() == 2 || name.size() == 3 ? whole.substr(0, name.size()) : whole)) {
      return date_text(static_cast<int32_t>(date.value + floor_remainder(day - weekday(date.value) - 1, 7) + 1), arena);
    }
  }
  return std::nullopt;
}

}  // namespace

void register_calendar(FunctionRegistry& registry) {
  registry.add({.hive = "date_add",
                .usage = "date, days",
                .summary = "The DATE that many days later.",
                .example = "'2024-02-28', 2",
                .gives = "2024-03-01"},
               {day_arithmetic<1>(Kind::int32, Date::type())});
  registry.add({.hive = "date_sub",
                .usage = "date, days",
                .summary = "The DATE that many days earlier.",
                .example = "'2024-03-01', 1",
                .gives = "2024-02-29"},
               {day_arithmetic<-1>(Kind::int32, Date::type())});
  registry.add({.hive = "datediff",
                .usage = "end, start",
                .summary = "The calendar days from `start` to `end`, whatever their times of day.",
                .example = "'2024-03-01', '2024-02-27'",
                .gives = "3"},
               {day_arithmetic<-1>(Date::type(), Kind::int32)});
  registry.add({.hive = "add_months",
                .usage = "date, months",
                .summary = "The date that many months later, as a string. The last day of a month stays the last.",
                .example = "'2023-02-28', 1",
                .gives = "2023-03-31"},
               {reading_text(scalar<add_months>())});
  registry.add({.hive = "months_between",
                .usage = "end, start",
                .summary = "The months from `start` to `end`, to eight places. An odd day is a 31st of a month.",
                .example = "'2024-02-28', '2023-11-30'",
                .gives = "2.93548387"},
               {reading_text(scalar<months_between>())});
  registry.add({.hive = "last_day",
                .usage = "date",
                .summary = "The last day of the month, as a string.",
                .example = "'2024-02-10'",
                .gives = "2024-02-29"},
               {reading_text(scalar<last_day>())});
  registry.add({.hive = "next_day",
                .usage = "date, weekday",
                .summary = "The first later date on a weekday, which is named in full or by two or three letters.",
                .example = "'2024-02-29', 'TH'",
                .gives = "2024-03-07"},
               {reading_text(scalar<next_day>())});
}

}  // namespace trotter::hive
