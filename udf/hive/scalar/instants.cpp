// The functions that need a time zone or the clock.

#include "runtime/error.hpp"
#include "udf/datetime/datetime_text.hpp"
#include "udf/datetime/text_cache.hpp"
#include "udf/hive/scalar/times.hpp"

namespace trotter::hive {
namespace {

constexpr int64_t nanos_per_milli = nanos_per_second / millis_per_second;
constexpr Text usual_pattern = "yyyy-MM-dd HH:mm:ss";

int64_t millis_of(Timestamp time) {
  const auto [seconds, nanos] = split_seconds(time.value.value);
  return seconds * millis_per_second + nanos / nanos_per_milli;
}

DatePattern java_pattern(Text text) {
  return DatePattern{text, DatePattern::Syntax::java};
}

DatePattern java_reading_pattern(Text text) {
  DatePattern pattern = java_pattern(text);
  pattern.require_parsable();
  return pattern;
}

/// Writes instants in the session's zone, by the pattern that is a call's second argument.
class InstantWriter {
 public:
  explicit InstantWriter(const Call& call) : zone_{session_zone(call)}, patterns_{call.arguments[1]} {}

  [[nodiscard]] Zone zone() const { return zone_; }

  std::optional<Text> write(int64_t millis, Text pattern, Arena& arena) {
    if (!fits_datetime(millis)) {
      return std::nullopt;
    }
    return pattern_text({millis, zone_}, patterns_.get(pattern), arena);
  }

 private:
  Zone zone_;
  TextCache<java_pattern> patterns_;
};

BoundFunction bind_date_format(const Call& call) {
  // Unlike the other functions, it gives NULL for a malformed pattern.
  try {
    java_pattern(constant_text(call.arguments[1]).value_or(""));
  } catch (const Error&) {
    return bind_constant(Value{Kind::string});
  }
  return keeping_ascii(bind_rows([writer = InstantWriter{call}](Timestamp time, Text pattern, Arena& arena) mutable {
    return writer.write(later_instant(writer.zone(), millis_of(time)), pattern, arena);
  }));
}

BoundFunction bind_from_unixtime(const Call& call) {
  return keeping_ascii(bind_rows([writer = InstantWriter{call}](int64_t seconds, Text pattern, Arena& arena) mutable {
    return fits_datetime(seconds) ? writer.write(seconds * millis_per_second, pattern, arena) : std::nullopt;
  }));
}

BoundFunction bind_seconds_of_text(const Call& call) {
  return bind_rows([zone = session_zone(call), patterns = TextCache<java_reading_pattern>{call.arguments[1]}](
                       Text text, Text pattern) mutable {
    return patterns.get(pattern).parse(text, zone).transform([](const DatePattern::Parsed& parsed) {
      return parsed.time.millis() / millis_per_second;
    });
  });
}

BoundFunction bind_seconds_of_time(const Call& call) {
  return bind_rows(
      [zone = session_zone(call)](Timestamp time) { return later_instant(zone, millis_of(time)) / millis_per_second; });
}

/// A pattern that comes with a DATE or a TIMESTAMP is not needed.
std::vector<Overload> to_seconds_forms() {
  std::vector<Overload> forms = with_defaults(
      {.parameters = std::vector<Type>(2, Kind::string), .bind = bind_seconds_of_text}, {Value::text(usual_pattern)});
  forms.push_back({.parameters = std::vector{Timestamp::type()}, .bind = bind_seconds_of_time});
  forms.push_back({.parameters = std::vector<Type>{Timestamp::type(), Kind::string}, .bind = bind_seconds_of_time});
  return forms;
}

/// As Java does, it takes a name that it does not know, or a bare offset, to mean UTC.
Zone zone_or_utc(Text name) {
  try {
    return name.starts_with('+') || name.starts_with('-') ? utc_zone : require_java_zone(name);
  } catch (const Error&) {
    return utc_zone;
  }
}

/// `shift(zone, millis)` gives the milliseconds to add. The time may be anything that casts to a TIMESTAMP.
Overload zone_shifter(int64_t (*shift)(Zone, int64_t)) {
  return {.bind = [shift](const Call& call) {
    if (call.arguments.size() != 2) {
      refuse_arguments(call, "a time and the name of a zone");
    }
    return bind_rows([shift, zones = TextCache<zone_or_utc>{call.arguments[1]}](Timestamp time, Text zone) mutable {
      return Timestamp{{time.value.value + Wide{shift(zones.get(zone), millis_of(time))} * nanos_per_milli}};
    });
  }};
}

int64_t statement_millis(const Call& call) {
  return call.environment ? call.environment->settings.integer(job_start_setting, current_millis()) : current_millis();
}

Wide statement_time(const Call& call) {
  const int64_t millis = statement_millis(call);
  return Wide{millis + zone_offset(session_zone(call), millis)} * nanos_per_milli;
}

}  // namespace

void register_instants(FunctionRegistry& registry) {
  registry.add(
      {.hive = "date_format",
       .usage = "time, pattern",
       .summary = "Writes a time by a pattern of Java's `SimpleDateFormat`.",
       .example = "'2024-02-29 15:04:05', 'EEE d MMM, h:mm a'",
       .gives = "Thu 29 Feb, 3:04 PM"},
      {reading_text({.parameters = std::vector<Type>{Timestamp::type(), Kind::string}, .bind = bind_date_format})});
  registry.add(
      {.hive = "from_unixtime",
       .usage = "seconds[, pattern]",
       .summary = "Writes seconds since 1970 as a time in the local zone, by default as `yyyy-MM-dd HH:mm:ss`.",
       .example = "1709209845, 'yyyy-MM'",
       .gives = "2024-02"},
      with_defaults({.parameters = std::vector<Type>{Kind::int64, Kind::string}, .bind = bind_from_unixtime},
                    {Value::text(usual_pattern)}));
  std::vector<Overload> to_seconds = to_seconds_forms();
  registry.add({.hive = "to_unix_timestamp",
                .usage = "time[, pattern]",
                .summary = "Seconds since 1970. Text is read by the pattern, by default `yyyy-MM-dd HH:mm:ss`.",
                .example = "'1970-01-02 +0100', 'yyyy-MM-dd Z'",
                .gives = "82800"},
               to_seconds);
  to_seconds.push_back(constant_form(
      [](const Call& call) { return Value::of(Kind::int64, statement_millis(call) / millis_per_second); }));
  registry.add({.hive = "unix_timestamp",
                .usage = "[time[, pattern]]",
                .summary = "As to_unix_timestamp, or with no arguments the second when the statement started.",
                .example = "'29/Feb/2024:12:30:45 +0130', 'dd/MMM/yyyy:HH:mm:ss Z'",
                .gives = "1709204445"},
               std::move(to_seconds));
  registry.add({.hive = "from_utc_timestamp",
                .usage = "time, zone",
                .summary = "What a zone's clocks show at a time in UTC. An unknown zone counts as UTC.",
                .example = "'2021-07-15 12:00:00', 'Europe/Oslo'",
                .gives = "2021-07-15 14:00:00"},
               {zone_shifter(zone_offset)});
  registry.add({.hive = "to_utc_timestamp",
                .usage = "time, zone",
                .summary = "The time in UTC when a zone's clocks show that time. An unknown zone counts as UTC.",
                .example = "'2021-07-15 12:00:00', 'GMT-3'",
                .gives = "2021-07-15 15:00:00"},
               {zone_shifter([](Zone zone, int64_t local) { return later_instant(zone, local) - local; })});
  registry.add(
      {.hive = "current_timestamp", .summary = "The time when the statement started.", .gives = "*"},
      {constant_form([](const Call& call) { return Value::of(Timestamp::type(), Int128{statement_time(call)}); })});
  registry.add({.hive = "current_date", .summary = "The date when the statement started.", .gives = "*"},
               {constant_form([](const Call& call) { return Value::of(Date::type(), day_of(statement_time(call))); })});
}

}  // namespace trotter::hive
