#include "runtime/error.hpp"
#include "runtime/time/arithmetic.hpp"
#include "runtime/time/zone.hpp"
#include "udf/datetime/text_cache.hpp"
#include "udf/scalar.hpp"

namespace trotter {
namespace {

template <int CivilDate::* part>
int32_t date_part(DateTime time) {
  return civil_time(time).date.*part;
}

template <int CivilTime::* part>
int32_t time_part(DateTime time) {
  return civil_time(time).*part;
}

template <int IsoWeek::* part>
int32_t week_part(DateTime time) {
  return iso_week(civil_time(time).days).*part;
}

void register_parts(FunctionRegistry& registry) {
  const auto add = [&](std::string_view name, std::string_view summary, std::string_view gives, Overload overload) {
    registry.add({.pig = name,
                  .usage = "datetime",
                  .summary = summary,
                  .example = "ToDate('2021-01-03T07:08:09.250+05:30')",
                  .gives = gives},
                 {std::move(overload)});
  };
  add("GetYear", "The year, in the datetime's own zone.", "2021", scalar<date_part<&CivilDate::year>>());
  add("GetMonth", "The month, from 1 to 12.", "1", scalar<date_part<&CivilDate::month>>());
  add("GetDay", "The day of the month.", "3", scalar<date_part<&CivilDate::day>>());
  add("GetHour", "The hour, from 0 to 23.", "7", scalar<time_part<&CivilTime::hour>>());
  add("GetMinute", "The minute of the hour.", "8", scalar<time_part<&CivilTime::minute>>());
  add("GetSecond", "The second of the minute.", "9", scalar<time_part<&CivilTime::second>>());
  add("GetMilliSecond", "The millisecond of the second.", "250", scalar<time_part<&CivilTime::millisecond>>());
  add("GetWeek", "The ISO week, from 1 to 53.", "53", scalar<week_part<&IsoWeek::week>>());
  add("GetWeekYear", "The year that the ISO week belongs to.", "2020", scalar<week_part<&IsoWeek::year>>());
}

void register_differences(FunctionRegistry& registry) {
  const auto add = [&](std::string_view name, std::string_view summary, std::string_view gives, Overload overload) {
    registry.add({.pig = name,
                  .usage = "end, start",
                  .summary = summary,
                  .example = "ToDate('2024-03-01T00:00Z'), ToDate('2023-01-01T00:00Z')",
                  .gives = gives},
                 {std::move(overload)});
  };
  add("YearsBetween", "The whole calendar years from the second datetime to the first.", "1",
      scalar<calendar_years_between>());
  add("MonthsBetween", "The whole calendar months from the second datetime to the first.", "14",
      scalar<calendar_months_between>());
  add("WeeksBetween", "The whole weeks of 168 hours from the second datetime to the first.", "60",
      scalar<units_between<millis_per_week>>());
  add("DaysBetween", "The whole days of 24 hours from the second datetime to the first.", "425",
      scalar<units_between<millis_per_day>>());
  add("HoursBetween", "The whole hours from the second datetime to the first.", "10200",
      scalar<units_between<millis_per_hour>>());
  add("MinutesBetween", "The whole minutes from the second datetime to the first.", "612000",
      scalar<units_between<millis_per_minute>>());
  add("SecondsBetween", "The whole seconds from the second datetime to the first.", "36720000",
      scalar<units_between<millis_per_second>>());
  add("MilliSecondsBetween", "The milliseconds from the second datetime to the first.", "36720000000",
      scalar<units_between<1>>());
}

Period require_period(std::string_view text) {
  if (const auto period = parse_period(text)) {
    return *period;
  }
  throw Error{Diagnostic{.message = fmt::format("{} is not an ISO 8601 period", quote(text)),
                         .hint = "a period looks like 'P1Y2M3D', 'P2W' or 'PT1H30M'"}};
}

Overload shifting(bool backwards) {
  return {.parameters = std::vector<Type>{Kind::datetime, Kind::string}, .bind = [backwards](const Call& call) {
            return bind_rows([backwards, periods = TextCache<require_period>{call.arguments[1]}](
                                 DateTime time, std::string_view text) mutable {
              const Period& period = periods.get(text);
              return add_period(time, backwards ? -period : period);
            });
          }};
}

}  // namespace

void register_calendar_functions(FunctionRegistry& registry) {
  register_parts(registry);
  register_differences(registry);
  registry.add({.pig = "AddDuration",
                .usage = "datetime, period",
                .summary = "The datetime that is an ISO 8601 period later on the calendar.",
                .example = "ToDate('2024-01-31T10:00Z'), 'P1MT30M'",
                .gives = "2024-02-29T10:30:00.000Z"},
               {shifting(false)});
  registry.add({.pig = "SubtractDuration",
                .usage = "datetime, period",
                .summary = "The datetime that is an ISO 8601 period earlier on the calendar.",
                .example = "ToDate('2024-03-01T10:00Z'), 'P1W'",
                .gives = "2024-02-23T10:00:00.000Z"},
               {shifting(true)});
}

}  // namespace trotter
