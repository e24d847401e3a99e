// The order and the frames of a window's partitions.

#include "udf/hive/window/partitions.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/error.hpp"
#include "runtime/memory/bytes.hpp"
#include "runtime/vector/key_sort.hpp"
#include "runtime/vector/sort_key.hpp"
#include "udf/hive/time_text.hpp"
#include "udf/hive/types.hpp"
#include "udf/hive/window/operations.hpp"

namespace trotter::hive {
namespace {

using window::Frame;
using window::Frames;

BoundFunction bind_order(const Call& call) {
  std::vector<SortOrder> orders;
  for (const std::string& order : call.options) {
    orders.push_back({order.starts_with("desc"), order.ends_with("nulls highest")});
  }
  return bind_window(call, Kind::int32, [orders](const Vector& lists, const Batch& later_keys, Arena& arena) {
    std::vector<Vector> keys{lists.elements()};
    keys.append_range(later_keys.columns);
    const Rows sources = sort_within_ranges({lists.values<Range>(), lists.size},
                                            sort_keys({keys, later_keys.rows}, orders, arena), arena);
    return Vector{.type = Kind::int32, .size = sources.size(), .data = sources.data()};
  });
}

BoundFunction bind_arrange(const Call& call) {
  return bind_window(call, call.arguments[0].type.element(), [](const Vector& lists, const Batch& order, Arena& arena) {
    return rearrange(lists.elements(), {order[0].values<uint32_t>(), order.rows}, arena);
  });
}

int64_t bound_at(const Call& call, size_t index) {
  return call.arguments[index].constant->as<int64_t>();
}

BoundFunction bind_row_frames(const Call& call) {
  const Frame frame{.before = -bound_at(call, 1), .after = bound_at(call, 2)};
  return bind_window(call, Kind::int64, [frame](const Vector& lists, const Batch& bounds, Arena& arena) {
    return Vector{.type = Kind::int64, .size = bounds.rows, .data = window::row_frames(lists, frame, arena).data()};
  });
}

/// Whether two keys that are not null lie more than some distance apart.
using Apart = std::function<bool(uint32_t, uint32_t)>;

template <class Key>
Apart wholes_apart(const Vector& keys, int64_t distance, Wide unit) {
  __extension__ using Unsigned = unsigned __int128;
  Unsigned most = 0;
  if (__builtin_mul_overflow(distance, unit, &most)) {
    most = ~Unsigned{0};
  }
  return [slots = static_cast<const char*>(keys.data), most](uint32_t a, uint32_t b) {
    const auto [low, high] = std::minmax({load<Key>(slots + a * sizeof(Key)), load<Key>(slots + b * sizeof(Key))});
    return static_cast<Unsigned>(high) - static_cast<Unsigned>(low) > most;
  };
}

template <class Key>
Apart fractions_apart(const Vector& keys, int64_t distance) {
  return [slots = keys.values<Key>(), most = static_cast<double>(distance)](uint32_t a, uint32_t b) {
    return std::isnan(slots[a]) != std::isnan(slots[b]) || std::abs(double{slots[a]} - slots[b]) > most;
  };
}

/// Dates are measured in days, and timestamps in seconds.
Apart keys_apart(const Vector& keys, Type type, int64_t distance) {
  switch (type.kind()) {
    case Kind::int32: return wholes_apart<int32_t>(keys, distance, 1);
    case Kind::int64: return wholes_apart<int64_t>(keys, distance, 1);
    case Kind::float32: return fractions_apart<float>(keys, distance);
    case Kind::float64: return fractions_apart<double>(keys, distance);
    default:
      return wholes_apart<Wide>(keys, distance,
                                type == Meaning::timestamp ? nanos_per_second : wide_powers_of_ten[type.scale()]);
  }
}

/// Where one end of each element's RANGE frame falls. As in Hive, the keys at exactly the distance count as nearer than
/// the bound, so a frame that leaves out the current row leaves out those at its near end too.
const uint32_t* range_edges(const Vector& lists, Type type, int64_t bound, bool is_end, Frames peers, Arena& arena) {
  const auto edges = [&](auto edge_of) {
    return window::for_elements(Kind::int32, lists, arena, edge_of).template values<uint32_t>();
  };
  if (std::abs(bound) == Frame::unbounded) {
    return edges([&](Range list, uint32_t) { return bound < 0 ? list.start : list.end(); });
  }
  if (bound == 0) {
    return edges([&](Range, uint32_t element) { return is_end ? peers[element].end() : peers[element].start; });
  }
  const Vector& keys = lists.elements();
  const auto apart = [&, values_apart = keys_apart(keys, type, std::abs(bound))](uint32_t a, uint32_t b) {
    return keys.is_null(a) || keys.is_null(b) ? keys.is_null(a) != keys.is_null(b) : values_apart(a, b);
  };
  uint32_t edge = 0;
  return edges([&](Range list, uint32_t element) {
    edge = std::max(edge, bound < 0 ? list.start : element + 1);
    while (bound < 0 ? edge < element && apart(edge, element) : edge < list.end() && !apart(element, edge)) {
      ++edge;
    }
    return edge;
  });
}

BoundFunction bind_range_frames(const Call& call) {
  const int64_t start = bound_at(call, 1);
  const int64_t end = bound_at(call, 2);
  const Type type = call.arguments[0].type.element();
  const auto measures = [](int64_t bound) { return bound != 0 && std::abs(bound) != Frame::unbounded; };
  if ((measures(start) || measures(end)) && !is_numeric(type) && !is_time(type)) {
    throw Error{{.message = "a RANGE with a distance needs one ORDER BY key, which is a number, a date or a timestamp",
                 .hint = "to count rows, write ROWS"}};
  }
  return bind_window(call, Kind::int64, [=](const Vector& lists, const Batch& bounds, Arena& arena) {
    const Frames peers = start == 0 || end == 0 ? window::peers(lists, arena) : Frames{};
    const uint32_t* starts = range_edges(lists, type, start, false, peers, arena);
    const uint32_t* ends = range_edges(lists, type, end, true, peers, arena);
    return tabulate(Kind::int64, bounds.rows, nullptr, arena,
                    [&](size_t i) { return Range{starts[i], std::max(starts[i], ends[i]) - starts[i]}; });
  });
}

}  // namespace

BoundFunction bind_window(const Call& call, Type element, WindowKernel kernel) {
  const auto run = [given = call.arguments, kernel = std::move(kernel)](const Batch& arguments, Arena& arena) {
    const Vector lists = compact_ranges(arguments[0], arena);
    const size_t rows = lists.elements().size;
    const auto columns = arena.allocate_span<Vector>(given.size() - 1);
    for (size_t i = 1; i < given.size(); ++i) {
      const std::optional<Value>& constant = given[i].constant;
      columns[i - 1] = constant ? constant->repeat(rows, arena) : compact_ranges(arguments[i], arena).elements();
    }
    return with_elements(lists, kernel(lists, {columns, rows}, arena), arena);
  };
  return {.result = {.type = Type::list(element)}, .kernel = run};
}

Call element_call(const Call& call) {
  Call written{.name = call.name, .environment = call.environment};
  for (Argument argument : std::span{call.arguments}.subspan(1)) {
    argument.type = argument.constant ? argument.type : argument.type.element();
    written.arguments.push_back(std::move(argument));
  }
  return written;
}

void register_window_steps(FunctionRegistry& registry) {
  registry.add({.hive = ops::window_order}, {{.bind = bind_order}});
  registry.add({.hive = ops::window_arrange}, {{.bind = bind_arrange}});
  registry.add({.hive = ops::row_frames}, {{.bind = bind_row_frames}});
  registry.add({.hive = ops::range_frames}, {{.bind = bind_range_frames}});
}

}  // namespace trotter::hive
