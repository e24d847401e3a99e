#include <array>

#include "runtime/error.hpp"
#include "udf/datetime/datetime_text.hpp"
#include "udf/datetime/text_cache.hpp"
#include "udf/scalar.hpp"

namespace trotter {
namespace {

DateTime read_with_pattern(std::string_view text, std::string_view source, const DatePattern& pattern, Zone zone) {
  if (const auto parsed = pattern.parse(text, zone)) {
    return parsed->time;
  }
  if (pattern.parse(text, utc_zone)) {
    fail("ToDate cannot read {}: the clocks skip that time in {}", quote(text), zone_id(zone));
  }
  fail("ToDate cannot read {}: it is not a time that fits the pattern {}", quote(text), quote(source));
}

BoundFunction bind_from_millis(const Call& call) {
  return bind_rows([zone = default_zone(call)](int64_t millis) { return checked_datetime(millis, zone); });
}

BoundFunction bind_from_iso(const Call& call) {
  return bind_rows([zone = default_zone(call)](std::string_view text) { return require_iso_datetime(text, zone); });
}

BoundFunction bind_from_pattern(const Call& call) {
  return bind_rows([zone = default_zone(call), patterns = TextCache<reading_pattern>{call.arguments[1]}](
                       std::string_view text, std::string_view pattern) mutable {
    return read_with_pattern(text, pattern, patterns.get(pattern), zone);
  });
}

BoundFunction bind_from_pattern_in_zone(const Call& call) {
  BoundFunction bound =
      bind_rows([otherwise = default_zone(call), patterns = TextCache<reading_pattern>{call.arguments[1]},
                 zones = TextCache<require_zone>{call.arguments[2]}](std::string_view text, std::string_view pattern,
                                                                     std::string_view id) mutable {
        const Zone zone = id.empty() ? otherwise : zones.get(id);
        return DateTime{read_with_pattern(text, pattern, patterns.get(pattern), zone).millis(), zone};
      });
  // A null zone, whose text is empty, means the default one.
  bound.kernel = [read = std::move(bound.kernel)](const Batch& arguments, Arena& arena) {
    std::array columns{arguments[0], arguments[1], arguments[2]};
    columns[2].nulls = nullptr;
    return read({columns, arguments.rows}, arena);
  };
  return bound;
}

DatePattern writing_pattern(std::string_view text) {
  return DatePattern{text};
}

BoundFunction bind_to_pattern(const Call& call) {
  return bind_rows([patterns = TextCache<writing_pattern>{call.arguments[1]}](DateTime time, std::string_view pattern,
                                                                              Arena& arena) mutable {
    return pattern_text(time, patterns.get(pattern), arena);
  });
}

BoundFunction bind_current_time(const Call& call) {
  const int64_t millis = call.environment->settings.integer(job_start_setting, current_millis());
  const Value now = Value::of(Kind::datetime, checked_datetime(millis, default_zone(call)));
  return {.result = {.type = Kind::datetime},
          .kernel = [now](const Batch& arguments, Arena& arena) { return now.repeat(arguments.rows, arena); },
          .cheap = true};
}

int64_t to_seconds(DateTime time) {
  return time.millis() / millis_per_second;
}

int64_t to_millis(DateTime time) {
  return time.millis();
}

}  // namespace

void register_datetime_conversions(FunctionRegistry& registry) {
  const Type text = Kind::string;
  using Types = std::vector<Type>;
  registry.add({.pig = "ToDate",
                .aliases = {"ToDateISO", "ToDate2ARGS", "ToDate3ARGS"},
                .usage = "milliseconds | text[, pattern[, zone]]",
                .summary = "The datetime for milliseconds since 1970, for ISO 8601 text, or for text that fits a Joda "
                           "pattern, read in the given zone or the default one.",
                .example = "'9 Mar 2024 07:08', 'd MMM yyyy HH:mm', 'Europe/Paris'",
                .gives = "2024-03-09T07:08:00.000+01:00"},
               {{.parameters = Types{Kind::int64}, .bind = bind_from_millis},
                {.parameters = Types{text}, .bind = bind_from_iso},
                {.parameters = Types{text, text}, .bind = bind_from_pattern},
                {.parameters = Types{text, text, text}, .bind = bind_from_pattern_in_zone}});
  registry.add({.pig = "ToString",
                .usage = "datetime[, pattern]",
                .summary = "A datetime as ISO 8601 text, or written with a Joda pattern.",
                .example = "ToDate('2024-03-09T07:08:09Z'), 'EEE d MMMM yyyy'",
                .gives = "Sat 9 March 2024"},
               {scalar<iso_text>(), {.parameters = Types{Kind::datetime, text}, .bind = bind_to_pattern}});
  registry.add({.pig = "ToUnixTime",
                .usage = "datetime",
                .summary = "The whole seconds since the start of 1970 in UTC.",
                .example = "ToDate('1970-01-02T00:00:00.900Z')",
                .gives = "86400"},
               {scalar<to_seconds>()});
  registry.add({.pig = "ToMilliSeconds",
                .usage = "datetime",
                .summary = "The milliseconds since the start of 1970 in UTC.",
                .example = "ToDate('1970-01-02T00:00:00.900Z')",
                .gives = "86400900"},
               {scalar<to_millis>()});
  registry.add({.pig = "CurrentTime", .summary = "When the job started, in the default zone.", .gives = "*"},
               {{.parameters = Types{}, .bind = bind_current_time}});
}

}  // namespace trotter
