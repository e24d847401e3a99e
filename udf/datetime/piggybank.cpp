#include "runtime/error.hpp"
#include "runtime/time/arithmetic.hpp"
#include "udf/datetime/datetime_text.hpp"
#include "udf/datetime/text_cache.hpp"
#include "udf/scalar.hpp"

namespace trotter {
namespace {

using Types = std::vector<Type>;
using MaybeText = std::optional<std::string_view>;

BoundFunction bind_custom_to_iso(const Call& call) {
  return bind_rows([zone = default_zone(call), patterns = TextCache<reading_pattern>{call.arguments[1]}](
                       std::string_view text, std::string_view pattern, Arena& arena) mutable -> MaybeText {
    const auto parsed = patterns.get(pattern).parse(text, zone);
    if (!parsed) {
      return std::nullopt;
    }
    return iso_text({parsed->time.millis(), parsed->offset.value_or(parsed->time.zone())}, arena);
  });
}

BoundFunction bind_iso_to_unix(const Call& call) {
  return bind_rows(
      [zone = default_zone(call)](std::string_view text) { return require_iso_datetime(text, zone).millis(); });
}

BoundFunction bind_unix_to_iso(const Call& call) {
  return bind_rows([zone = default_zone(call)](int64_t millis, Arena& arena) {
    return iso_text(checked_datetime(millis, zone), arena);
  });
}

BoundFunction bind_diff_date(const Call& call) {
  return bind_rows([zone = default_zone(call), pattern = DatePattern{"yyyyMMdd", DatePattern::Syntax::java}](
                       std::string_view end_text, std::string_view start_text) -> std::optional<int32_t> {
    const auto end = pattern.parse(end_text, zone);
    const auto start = pattern.parse(start_text, zone);
    if (!end || !start) {
      return std::nullopt;
    }
    return static_cast<int32_t>(units_between<millis_per_day>(end->time, start->time));
  });
}

// The constructor takes the output pattern alone, or the input pattern, the output pattern and perhaps a zone.
BoundFunction bind_date_extractor(const Call& call) {
  const auto& options = call.options;
  if (options.size() > 3) {
    fail("DateExtractor takes at most 3 constructor arguments, not {}", options.size());
  }
  const DatePattern from{options.size() >= 2 ? options[0] : "dd/MMM/yyyy:HH:mm:ss Z", DatePattern::Syntax::java};
  const DatePattern to{options.empty() ? "yyyy-MM-dd" : options[options.size() >= 2], DatePattern::Syntax::java, "GMT"};
  from.require_parsable();
  const Zone zone = options.size() == 3 ? require_java_zone(options[2]) : utc_zone;
  return bind_rows([from, to, zone](std::string_view text, Arena& arena) {
    const auto parsed = from.parse(text, zone);
    return parsed ? MaybeText{pattern_text(parsed->time, to, arena)} : std::nullopt;
  });
}

void register_conversions(FunctionRegistry& registry) {
  registry.add(
      {.pig = "org.apache.pig.piggybank.evaluation.datetime.convert.CustomFormatToISO",
       .usage = "text, pattern",
       .summary = "ISO 8601 text for text that fits a Joda pattern, keeping its offset; null if it does not fit.",
       .example = "'29/02/2024 18:05 +0100', 'dd/MM/yyyy HH:mm Z'",
       .gives = "2024-02-29T18:05:00.000+01:00"},
      {{.parameters = Types{Kind::string, Kind::string}, .bind = bind_custom_to_iso}});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.datetime.convert.ISOToUnix",
                .usage = "text",
                .summary = "The milliseconds since 1970 for ISO 8601 text.",
                .example = "'2001-09-09T01:46:40Z'",
                .gives = "1000000000000"},
               {{.parameters = Types{Kind::string}, .bind = bind_iso_to_unix}});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.datetime.convert.UnixToISO",
                .usage = "milliseconds",
                .summary = "ISO 8601 text, in the default zone, for milliseconds since 1970.",
                .example = "1000000000000L",
                .gives = "2001-09-09T01:46:40.000Z"},
               {{.parameters = Types{Kind::int64}, .bind = bind_unix_to_iso}});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.datetime.DiffDate",
                .usage = "end, start",
                .summary = "The days from the second date to the first, both written as yyyyMMdd.",
                .example = "'20240301', '20240201'",
                .gives = "29"},
               {{.parameters = Types{Kind::string, Kind::string}, .bind = bind_diff_date}});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.util.apachelogparser.DateExtractor",
                .usage = "text",
                .summary = "The date in UTC of an Apache log's timestamp; the constructor may give SimpleDateFormat "
                           "patterns and a zone, as (output) or (input, output[, zone]).",
                .example = "'20/Sep/2008:23:53:04 -0600'",
                .gives = "2008-09-21"},
               {{.parameters = Types{Kind::string}, .bind = bind_date_extractor}});
}

struct Difference {
  std::string_view name;
  std::string_view summary;
  std::string_view gives;
  int64_t (*between)(DateTime end, DateTime start);
};

constexpr Difference differences[] = {
    {"org.apache.pig.piggybank.evaluation.datetime.diff.ISOYearsBetween",
     "The whole calendar years from the second ISO text to the first.", "1", calendar_years_between},
    {"org.apache.pig.piggybank.evaluation.datetime.diff.ISOMonthsBetween",
     "The whole calendar months from the second ISO text to the first.", "13", calendar_months_between},
    {"org.apache.pig.piggybank.evaluation.datetime.diff.ISODaysBetween",
     "The whole calendar days from the second ISO text to the first.", "400", calendar_days_between},
    {"org.apache.pig.piggybank.evaluation.datetime.diff.ISOHoursBetween",
     "The whole hours from the second ISO text to the first.", "9600", units_between<millis_per_hour>},
    {"org.apache.pig.piggybank.evaluation.datetime.diff.ISOMinutesBetween",
     "The whole minutes from the second ISO text to the first.", "576000", units_between<millis_per_minute>},
    {"org.apache.pig.piggybank.evaluation.datetime.diff.ISOSecondsBetween",
     "The whole seconds from the second ISO text to the first.", "34560000", units_between<millis_per_second>},
};

// Both times are moved to the default zone, whose calendar then counts.
BoundFunction bind_difference(const Difference& difference, const Call& call) {
  return bind_rows(
      [between = difference.between, zone = default_zone(call)](std::string_view end, std::string_view start) {
        return between(require_iso_datetime(end, zone), {require_iso_datetime(start, zone).millis(), zone});
      });
}

struct Truncation {
  std::string_view name;
  std::string_view summary;
  std::string_view gives;
  TimeUnit unit;
};

constexpr Truncation truncations[] = {
    {"org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToYear", "ISO text moved back to the start of its year.",
     "2024-01-01T00:00:00.000Z", TimeUnit::year},
    {"org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToMonth",
     "ISO text moved back to the start of its month.", "2024-03-01T00:00:00.000Z", TimeUnit::month},
    {"org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToWeek",
     "ISO text moved back to the Monday that starts its week.", "2024-03-04T00:00:00.000Z", TimeUnit::week},
    {"org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToDay", "ISO text moved back to the start of its day.",
     "2024-03-09T00:00:00.000Z", TimeUnit::day},
    {"org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToHour", "ISO text moved back to the start of its hour.",
     "2024-03-09T07:00:00.000Z", TimeUnit::hour},
    {"org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToMinute",
     "ISO text moved back to the start of its minute.", "2024-03-09T07:08:00.000Z", TimeUnit::minute},
    {"org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToSecond",
     "ISO text moved back to the start of its second.", "2024-03-09T07:08:09.000Z", TimeUnit::second},
};

BoundFunction bind_truncation(const Truncation& truncation, const Call& call) {
  return bind_rows([unit = truncation.unit, zone = default_zone(call)](std::string_view text, Arena& arena) {
    return iso_text(start_of(unit, require_iso_datetime(text, zone)), arena);
  });
}

}  // namespace

void register_piggybank_datetime_functions(FunctionRegistry& registry) {
  register_conversions(registry);
  for (const Difference& difference : differences) {
    registry.add({.pig = difference.name,
                  .usage = "end, start",
                  .summary = difference.summary,
                  .example = "'2024-02-05T00:00Z', '2023-01-01T00:00Z'",
                  .gives = difference.gives},
                 {{.parameters = Types{Kind::string, Kind::string},
                   .bind = [&difference](const Call& call) { return bind_difference(difference, call); }}});
  }
  for (const Truncation& truncation : truncations) {
    registry.add({.pig = truncation.name,
                  .usage = "text",
                  .summary = truncation.summary,
                  .example = "'2024-03-09T07:08:09.250Z'",
                  .gives = truncation.gives},
                 {{.parameters = Types{Kind::string},
                   .bind = [&truncation](const Call& call) { return bind_truncation(truncation, call); }}});
  }
}

}  // namespace trotter
