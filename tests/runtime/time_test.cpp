#include <catch2/catch_test_macros.hpp>
#include <ctime>
#include <random>
#include <string>

#include "runtime/environment.hpp"
#include "runtime/error.hpp"
#include "runtime/time/arithmetic.hpp"
#include "runtime/time/iso_text.hpp"
#include "runtime/time/pattern.hpp"

namespace trotter {
namespace {

using Syntax = DatePattern::Syntax;

std::string iso(std::optional<DateTime> time) {
  char text[iso_datetime_room];
  return time ? std::string{text, write_iso_datetime(text, *time)} : "nothing";
}

DateTime at(std::string_view text, std::string_view zone = "UTC") {
  return parse_iso_datetime(text, require_zone(zone)).value();
}

std::string written(DateTime time, std::string_view source, Syntax syntax = Syntax::joda) {
  const DatePattern pattern{source, syntax};
  std::string text(pattern.room(), '\0');
  text.resize(pattern.write(text.data(), time) - text.data());
  return text;
}

std::string read(std::string_view text, std::string_view source, Syntax syntax = Syntax::joda) {
  const auto parsed = DatePattern{source, syntax}.parse(text, utc_zone);
  return parsed ? iso(parsed->time) : "nothing";
}

TEST_CASE("the calendar agrees with the C library", "[time]") {
  std::mt19937_64 random{1};
  for (int round = 0; round < 3000; ++round) {
    const int64_t millis = static_cast<int64_t>(random()) >> (13 + round % 12);
    const time_t seconds = floor_divide(millis, 1000);
    std::tm expected{};
    gmtime_r(&seconds, &expected);
    char week[8];
    std::strftime(week, sizeof week, "%V", &expected);
    const CivilTime time = civil_time(millis);
    CAPTURE(millis);
    REQUIRE(time.date == CivilDate{expected.tm_year + 1900, expected.tm_mon + 1, expected.tm_mday});
    REQUIRE(std::tie(time.hour, time.minute, time.second) ==
            std::tie(expected.tm_hour, expected.tm_min, expected.tm_sec));
    REQUIRE(weekday(time.days) % 7 == expected.tm_wday);
    REQUIRE(day_of_year(time.days) == expected.tm_yday + 1);
    REQUIRE(iso_week(time.days).week == std::stoi(week));
    REQUIRE(days_from_civil(time.date) == time.days);
  }
}

TEST_CASE("ISO text reads back as the same instant and offset", "[time]") {
  std::mt19937_64 random{2};
  for (int round = 0; round < 3000; ++round) {
    const DateTime time{static_cast<int64_t>(random()) >> (13 + round % 12),
                        fixed_zone(static_cast<int>(random() % 2879) - 1439)};
    CAPTURE(iso(time));
    const DateTime again = at(iso(time));
    REQUIRE((again.millis() == time.millis() && again.zone() == time.zone()));
  }
}

TEST_CASE("ISO text with any digit replaced by another byte is refused", "[time]") {
  const std::string good = "2024-03-09T07:08:09Z";
  for (size_t place = 1; place < good.size(); ++place) {
    for (const char byte : {'/', ';', 'a', '\0', '\xB0', '\xFF'}) {
      std::string text = good;
      text[place] = byte;
      CAPTURE(text);
      CHECK(!parse_iso_datetime(text, utc_zone));
    }
  }
}

TEST_CASE("a named zone skips and repeats times when its clocks change", "[time]") {
  const Zone zone = require_zone("America/New_York");
  CHECK(!parse_iso_datetime("2021-03-14T02:30", zone));
  CHECK(iso(add_period(at("2021-03-13T02:30", "US/Eastern"), {.days = 1})) == "2021-03-14T03:30:00.000-04:00");
  const DateTime repeated = at("2021-11-07T01:30", "US/Eastern");
  CHECK(iso(repeated) == "2021-11-07T01:30:00.000-04:00");
  const DateTime later{later_instant(zone, local_millis(repeated)), zone};
  CHECK(iso(later) == "2021-11-07T01:30:00.000-05:00");
  CHECK(iso(start_of(TimeUnit::hour, later)) == "2021-11-07T01:00:00.000-05:00");
  CHECK(iso(start_of(TimeUnit::day, later)) == "2021-11-07T00:00:00.000-04:00");
  CHECK(written(later, "z zzzz ZZZ") == "EST Eastern Standard Time America/New_York");
}

TEST_CASE("zones are found by offset or by name", "[time]") {
  CHECK(find_zone("-0800") == fixed_zone(-480));
  CHECK(find_zone("Etc/UTC") == utc_zone);
  CHECK(!find_zone("+24:00"));
  CHECK(!find_zone("Mars/Olympus"));
  CHECK(require_java_zone("GMT+8") == fixed_zone(480));
  CHECK(require_java_zone("GMT-3:30") == fixed_zone(-210));
  CHECK(require_java_zone("PST") == require_zone("America/Los_Angeles"));
  Settings settings;
  settings.set("pig.datetime.default.tz", "nowhere");
  CHECK_THROWS_AS(default_zone(settings), Error);
}

TEST_CASE("a malformed pattern or period is refused", "[time]") {
  CHECK_THROWS_AS(DatePattern{"yyyy-MM-ddTHH"}, Error);
  CHECK_THROWS_AS(DatePattern{""}, Error);
  CHECK_THROWS_AS(DatePattern{"zzzz"}.require_parsable(), Error);
  for (const char* text : {"", "1D", "PT", "P1DT", "P1D1Y", "P1.5D", "P1H", "P2147483648D"}) {
    CAPTURE(text);
    CHECK(!parse_period(text));
  }
  CHECK(parse_period("P1Y-2W3DT1M-0.5S") == Period{.years = 1, .weeks = -2, .days = 3, .millis = 59'500});
}

TEST_CASE("a result that is too far away is an error, and never wraps", "[time]") {
  for (const char* text : {"P2147483647Y", "P-2147483647W", "PT2147483647H", "P70000Y"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(add_period(at("2024"), parse_period(text).value()), Error);
  }
  CHECK(read("20240309", "yyyy") == "nothing");
}

TEST_CASE("SimpleDateFormat carries fields over, and counts weeks from Sunday", "[time]") {
  CHECK(read("20230230 and more", "yyyyMMdd", Syntax::java) == "2023-03-02T00:00:00.000Z");
  CHECK(read("2023-13-01 25:00:00.5", "yyyy-MM-dd HH:mm:ss.S", Syntax::java) == "2024-01-02T01:00:00.005Z");
  CHECK(read("Jul  4 12:08 AM PDT", "MMM d h:mm a z", Syntax::java) == "1970-07-04T07:08:00.000Z");
  CHECK(read("2020-06-15", "YYYY-MM-dd", Syntax::java) == "2019-12-29T00:00:00.000Z");
  CHECK(written(at("2001-07-04T12:08:56.035-07:00"), "YYYY-'W'ww-u W F S X XXX Z z", Syntax::java) ==
        "2001-W27-3 1 1 35 -07 -07:00 -0700 GMT-07:00");
  CHECK(written(at("2019-12-29"), "YYYY w", Syntax::java) == "2020 1");
}

}  // namespace
}  // namespace trotter
