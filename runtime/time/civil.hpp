#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The proleptic Gregorian calendar, which has a year 0, and ISO weeks. Days count from 1970-01-01, and "local"
// milliseconds from that day's midnight on the wall clock. Everything holds for years up to a million either way.

namespace trotter {

constexpr int64_t millis_per_second = 1000;
constexpr int64_t millis_per_minute = 60 * millis_per_second;
constexpr int64_t millis_per_hour = 60 * millis_per_minute;
constexpr int64_t millis_per_day = 24 * millis_per_hour;
constexpr int64_t millis_per_week = 7 * millis_per_day;

/// The most years, either side of year 0, that a DateTime can hold.
constexpr int max_year = 69'000;

/// The first three letters of each name are its short form. Weeks start on Monday.
inline constexpr std::array<std::string_view, 12> month_names = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> weekday_names = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                                  "Friday", "Saturday", "Sunday"};

/// These two require a positive divisor.
constexpr int64_t floor_divide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0);
}
constexpr int64_t floor_remainder(int64_t value, int64_t divisor) {
  return value - floor_divide(value, divisor) * divisor;
}

/// Months and days count from 1.
struct CivilDate {
  int year;
  int month;
  int day;

  bool operator==(const CivilDate&) const = default;
};

constexpr bool is_leap_year(int year) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

constexpr int days_in_month(int year, int month) {
  return month == 2 ? 28 + is_leap_year(year) : 30 + ((month ^ (month >> 3)) & 1);
}

constexpr bool is_valid(CivilDate date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
         (date.day <= 28 || date.day <= days_in_month(date.year, date.month));
}

namespace detail {
// Both conversions count from a 1 March long ago: nothing is then negative, and a leap day ends its year.
constexpr int shifted_years = 400 * 2600;
constexpr int shifted_days = 146'097 * 2600 + 719'468;
}  // namespace detail

constexpr int64_t days_from_civil(CivilDate date) {
  const bool early = date.month <= 2;
  const uint32_t year = date.year + detail::shifted_years - early;
  const uint32_t month = date.month + (early ? 9 : -3);
  const uint32_t century = year / 100;
  const uint32_t days = year * 1461 / 4 - century + century / 4 + (month * 979 + 18) / 32;
  return int64_t{days} + date.day - 1 - detail::shifted_days;
}

constexpr CivilDate civil_from_days(int64_t days) {
  const uint32_t quarter_days = 4 * static_cast<uint32_t>(days + detail::shifted_days) + 3;
  const uint32_t in_century = quarter_days % 146'097 | 3;
  const uint32_t in_year = in_century % 1461 / 4;
  const uint32_t month_and_day = in_year * 2141 + 197'913;
  const bool early = in_year >= 306;
  return {.year = static_cast<int>(quarter_days / 146'097 * 100 + in_century / 1461) - detail::shifted_years + early,
          .month = static_cast<int>(month_and_day >> 16) - (early ? 12 : 0),
          .day = static_cast<int>((month_and_day & 0xFFFF) / 2141) + 1};
}

/// A day of the month that is `months` after January of year 0, or that month's last day if it is too short.
constexpr CivilDate date_in_month(int64_t months, int day) {
  const auto year = static_cast<int>(floor_divide(months, 12));
  const auto month = static_cast<int>(floor_remainder(months, 12)) + 1;
  return {year, month, day > 28 && day > days_in_month(year, month) ? days_in_month(year, month) : day};
}

/// 1 is Monday and 7 is Sunday.
constexpr int weekday(int64_t days) {
  return static_cast<int>(floor_remainder(days + 3, 7)) + 1;
}

/// Counts from 1.
constexpr int day_of_year(int64_t days) {
  return static_cast<int>(days - days_from_civil({civil_from_days(days).year, 1, 1})) + 1;
}

struct IsoWeek {
  int year;
  int week;
};

/// A week belongs to the year of its Thursday.
constexpr IsoWeek iso_week(int64_t days) {
  const int64_t thursday = days - weekday(days) + 4;
  return {.year = civil_from_days(thursday).year, .week = (day_of_year(thursday) + 6) / 7};
}

/// The Monday that starts a week.
constexpr int64_t days_from_iso_week(IsoWeek week) {
  const int64_t in_first_week = days_from_civil({week.year, 1, 4});
  return in_first_week - weekday(in_first_week) + 1 + (week.week - 1) * int64_t{7};
}

constexpr int weeks_in_year(int year) {
  return iso_week(days_from_civil({year, 12, 28})).week;
}

/// What a calendar and a clock on the wall show.
struct CivilTime {
  int64_t days;
  CivilDate date;
  int hour;
  int minute;
  int second;
  int millisecond;
};

constexpr CivilTime civil_time(int64_t local_millis) {
  const auto shifted = static_cast<uint64_t>(local_millis + detail::shifted_days * millis_per_day);
  const int64_t days = static_cast<int64_t>(shifted / millis_per_day) - detail::shifted_days;
  const auto time = static_cast<uint32_t>(shifted % millis_per_day);
  return {.days = days,
          .date = civil_from_days(days),
          .hour = static_cast<int>(time / 3'600'000),
          .minute = static_cast<int>(time / 60'000 % 60),
          .second = static_cast<int>(time / 1000 % 60),
          .millisecond = static_cast<int>(time % 1000)};
}

}  // namespace trotter
