#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/time/arithmetic.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/cast.hpp"
#include "udf/datafu/chance.hpp"
#include "udf/datafu/numbers.hpp"
#include "udf/datetime/datetime_text.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

/// Cuts bags, in order of the time in their first field, wherever the gap between two tuples is too long.
class SessionCutter {
 public:
  explicit SessionCutter(const Call& call) : name_{call.name} {
    check_option_count(call, 1, 1);
    check_counts(call, 1, 1, 1);
    const auto timeout = parse_period("PT" + call.options[0]);
    if (!timeout) {
      fail("the timeout of {} must be like '30m', '1h30m' or '45s', not {}", name_, quote(call.options[0]));
    }
    timeout_ = timeout->millis;
    const Type time = field_type(call, bag_parameter(call, 0).element(), 0);
    if (time == Kind::string || time.is_untyped()) {
      zone_ = default_zone(call);
    } else if (time != Kind::int64 && time != Kind::datetime) {
      fail("{} needs a time in its bag's first field, as ISO 8601 text or a long, not {}", name_, spell(time));
    }
  }

  /// For each element of compact bags, whether it starts a session.
  const bool* starts(const Vector& bags, Arena& arena) const {
    const auto* times = read_times(tuple_field(bags.elements(), 0, arena), arena).values<int64_t>();
    auto* starts = arena.allocate<bool>(bags.elements().size);
    for (size_t row = 0; row < bags.size; ++row) {
      const Range range = bags.range(row);
      for (uint32_t i = range.start; i < range.end(); ++i) {
        if (i > range.start && times[i] < times[i - 1]) {
          throw Error{Diagnostic{.message = fmt::format("{} was given a bag that is not in order of time", name_),
                                 .hint = "ORDER the bag by its first field, in a nested FOREACH block"}};
        }
        starts[i] = i == range.start || static_cast<__int128>(times[i]) - times[i - 1] > timeout_;
      }
    }
    return starts;
  }

 private:
  /// A bytearray may hold milliseconds or ISO text.
  Vector read_times(const Vector& field, Arena& arena) const {
    const Vector none = null_vector(Kind::int64, field.size, arena);
    const Vector millis = field.type == Kind::string ? none : cast_vector(field, Kind::int64, arena);
    const Vector dates =
        millis.nulls && field.type.is_textual() ? cast_vector(field, Kind::datetime, arena, zone_) : none;
    return tabulate(Kind::int64, field.size, nullptr, arena, [&](size_t i) {
      if (millis.is_null(i) && dates.is_null(i)) {
        fail("{} was given a time that is null, or is neither ISO 8601 text nor milliseconds", name_);
      }
      return millis.is_null(i) ? dates.values<DateTime>()[i].millis() : millis.values<int64_t>()[i];
    });
  }

  std::string name_;
  int64_t timeout_;
  Zone zone_ = utc_zone;
};

BoundFunction bind_sessionize(const Call& call) {
  const auto kernel = [cutter = SessionCutter{call}](const Batch& arguments, Arena& arena) {
    const Vector bags = compact_ranges(arguments[0], arena);
    const bool* starts = cutter.starts(bags, arena);
    std::string_view id;
    const Vector ids = tabulate(Kind::string, bags.elements().size, nullptr, arena,
                                [&](size_t i) { return id = starts[i] ? random_uuid(arena) : id; });
    const Vector parts[] = {bags.elements(), wrap_in_tuples(ids, arena)};
    return with_elements(bags, stitch_tuples(parts, arena), arena);
  };
  const Type bag = bag_parameter(call, 0);
  const Type parts[] = {bag.element(), Type::tuple({{"session_id", Kind::string}})};
  return {.result = {.type = Type::list(stitched_type(parts))},
          .kernel = kernel,
          .parameters = {bag},
          .deterministic = false};
}

BoundFunction bind_session_count(const Call& call) {
  const auto kernel = [cutter = SessionCutter{call}](const Batch& arguments, Arena& arena) {
    const Vector bags = compact_ranges(arguments[0], arena);
    const bool* starts = cutter.starts(bags, arena);
    return tabulate(Kind::int64, bags.size, bags.nulls, arena, [&](size_t row) -> int64_t {
      return std::count(starts + bags.range(row).start, starts + bags.range(row).end(), true);
    });
  };
  return {.result = {.type = Kind::int64}, .kernel = kernel, .parameters = {bag_parameter(call, 0)}};
}

}  // namespace

void register_datafu_sessions(FunctionRegistry& registry) {
  constexpr std::string_view visits = "{('2010-01-01T01:00:00Z'), ('2010-01-01T01:30:00Z'), ('2010-01-01T02:01:00Z')}";
  registry.add({.pig = "datafu.pig.sessions.Sessionize",
                .usage = "bag in order of time",
                .summary = "Adds a session_id to each tuple, with a new one after each gap, in the time that is its "
                           "first field, that is longer than the constructor's.",
                .example_options = "'30m'",
                .example = visits,
                .gives = "*"},
               {{.bind = bind_sessionize}});
  registry.add({.pig = "datafu.pig.sessions.SessionCount",
                .usage = "bag in order of time",
                .summary = "The number of sessions that Sessionize would find.",
                .example_options = "'30m'",
                .example = visits,
                .gives = "2"},
               {{.bind = bind_session_count}});
}

}  // namespace trotter
