#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "udf/hive/decimal.hpp"

// Dates, timestamps and intervals, one at a time, to and from Hive's text. runtime/type.hpp says what their slots hold.

namespace trotter::hive {

constexpr int64_t nanos_per_second = 1'000'000'000;
constexpr int64_t seconds_per_day = 86'400;

/// A timestamp or a day-time interval. `nanos` is never negative.
struct SplitSeconds {
  int64_t seconds;
  int32_t nanos;
};
SplitSeconds split_seconds(Wide nanoseconds);

constexpr Wide midnight_of(int32_t days) {
  return Wide{days * seconds_per_day} * nanos_per_second;
}
int32_t day_of(Wide timestamp);

/// `java.sql.Date.valueOf`: `2024-2-29` and no more. The 30th of February runs on into March.
std::optional<int32_t> parse_date(std::string_view text);
/// As the date functions read it, which ignore whatever follows the day and let any field run on.
std::optional<int32_t> parse_leading_date(std::string_view text);
/// `java.sql.Timestamp.valueOf`: `2024-02-29 13:05:00.25`, with up to nine decimals.
std::optional<Wide> parse_timestamp(std::string_view text);
/// As a cast reads it, which also takes a date alone, and drops decimals after the ninth.
std::optional<Wide> parse_date_or_timestamp(std::string_view text);
/// `-1-2`.
std::optional<int32_t> parse_year_month(std::string_view text);
/// `-1 2:03:04.5`.
std::optional<Wide> parse_day_time(std::string_view text);

/// The room that these need. They may overwrite all of it, and return the end of the text.
constexpr size_t max_time_text = 96;
char* print_date(char* to, int32_t days);
char* print_timestamp(char* to, Wide timestamp);
char* print_year_month(char* to, int32_t months);
char* print_day_time(char* to, Wide nanoseconds);

}  // namespace trotter::hive
