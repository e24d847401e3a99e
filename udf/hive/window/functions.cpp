// The functions that exist only over a window.

#include <algorithm>

#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/hive/aggregate/parts.hpp"
#include "udf/hive/window/operations.hpp"
#include "udf/hive/window/partitions.hpp"

namespace trotter::hive {
namespace {

using window::for_elements;
using window::Frames;

/// The call as it was written. Throws Error if it has no OVER, or the wrong number of arguments.
Call checked(const Call& call, size_t least, size_t most) {
  if (!std::ranges::contains(call.options, ops::over)) {
    throw Error{{.message = fmt::format("{} needs a window", call.name),
                 .hint = "follow it with OVER (PARTITION BY ... ORDER BY ...)"}};
  }
  Call written = element_call(call);
  check_counts(written, least, most);
  return written;
}

Vector percent_rank(const Vector& lists, Arena& arena) {
  const auto* ranks = window::rank(lists, arena).values<int32_t>();
  return for_elements(Kind::float64, lists, arena, [&](Range list, uint32_t element) {
    return (ranks[element] - 1.0) / std::max(list.size - 1, 1U);
  });
}

Vector cume_dist(const Vector& lists, Arena& arena) {
  const Frames peers = window::peers(lists, arena);
  return for_elements(Kind::float64, lists, arena, [&](Range list, uint32_t element) {
    return static_cast<double>(peers[element].end() - list.start) / list.size;
  });
}

Overload position(Kind result, Vector (*function)(const Vector&, Arena&)) {
  return {.bind = [=](const Call& call) {
    checked(call, 0, 0);
    return bind_window(call, result,
                       [=](const Vector& lists, const Batch&, Arena& arena) { return function(lists, arena); });
  }};
}

BoundFunction bind_ntile(const Call& call) {
  const uint32_t buckets = constant_count(checked(call, 1, 1), 0, "number of buckets", 1);
  return bind_window(call, Kind::int32, [buckets](const Vector& lists, const Batch&, Arena& arena) {
    return for_elements(Kind::int32, lists, arena, [&](Range list, uint32_t element) {
      const uint32_t place = element - list.start;
      const uint32_t size = list.size / buckets;
      const uint32_t larger = list.size % buckets;
      return 1 + (place < larger * (size + 1) ? place / (size + 1) : (place - larger) / size);
    });
  });
}

/// The default must have the value's type already.
BoundFunction bind_shift(int64_t direction, const Call& call) {
  const Call written = checked(call, 1, 3);
  const int64_t offset = written.arguments.size() > 1 ? constant_count(written, 1, "offset", 0) : 1;
  const Type type = written.arguments[0].type;
  return bind_window(call, type, [=](const Vector& lists, const Batch& columns, Arena& arena) {
    const Vector defaults = columns.columns.size() == 3 ? columns[2] : null_vector(type, columns.rows, arena);
    return window::shifted(with_elements(lists, columns[0], arena), direction * offset, defaults, arena);
  });
}

BoundFunction bind_end(bool first, const Call& call) {
  const Call written = checked(call, 1, 2);
  bool skips_nulls = false;
  if (written.arguments.size() == 2) {
    const std::optional<Value>& flag = written.arguments[1].constant;
    if (!flag || flag->is_null() || flag->type() != Kind::boolean) {
      fail("the second argument of {} must be TRUE or FALSE", call.name);
    }
    skips_nulls = flag->as<bool>();
  }
  return bind_window(call, written.arguments[0].type, [=](const Vector& lists, const Batch& columns, Arena& arena) {
    const Vector& values = columns[0];
    if (!skips_nulls) {
      return (first ? window::first_value : window::last_value)(values, frames_in(lists), arena);
    }
    const Vector known = window::known_values(values, frames_in(lists), arena);
    return (first ? window::first_value : window::last_value)(known.elements(), {known.values<Range>(), known.size},
                                                              arena);
  });
}

}  // namespace

void register_window_functions(FunctionRegistry& registry) {
  const auto add = [&](std::string_view name, std::string_view usage, std::string_view summary,
                       std::string_view example, std::string_view gives, Overload overload) {
    registry.add({.hive = name,
                  .usage = usage,
                  .summary = summary,
                  .example_options = ops::over,
                  .example = example,
                  .gives = gives},
                 {std::move(overload)});
  };
  add("row_number", "", "Over a window: the row's place in its partition, from 1.", "", "1",
      position(Kind::int32, window::row_number));
  add("rank", "", "Over a window: the place of the first row that ties with this one.", "", "1",
      position(Kind::int32, window::rank));
  add("dense_rank", "", "Over a window: the rank, with no gaps after ties.", "", "1",
      position(Kind::int32, window::dense_rank));
  add("percent_rank", "", "Over a window: the rank, on a scale from 0 to 1.", "", "0.0",
      position(Kind::float64, percent_rank));
  add("cume_dist", "", "Over a window: the share of the rows that come before this one or tie with it.", "", "1.0",
      position(Kind::float64, cume_dist));
  add("ntile", "buckets", "Over a window: the row's bucket, from 1. Earlier buckets may have one more row.", "4", "1",
      {.bind = bind_ntile});
  add("lag", "value[, offset[, default]]",
      "Over a window: the value in an earlier row, or the default if there is none.", "4, 1, 7", "7",
      {.bind = std::bind_front(bind_shift, -1)});
  add("lead", "value[, offset[, default]]", "Over a window: the value in a later row, or the default if there is none.",
      "4, 1, 7", "7", {.bind = std::bind_front(bind_shift, 1)});
  add("first_value", "value[, skip_nulls]", "Over a window: the value in the frame's first row.", "4", "4",
      {.bind = std::bind_front(bind_end, true)});
  add("last_value", "value[, skip_nulls]", "Over a window: the value in the frame's last row.", "4", "4",
      {.bind = std::bind_front(bind_end, false)});
}

}  // namespace trotter::hive
