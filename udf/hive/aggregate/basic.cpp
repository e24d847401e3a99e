// count, sum, avg, min, max, collect_list and collect_set.

#include <algorithm>
#include <cmath>

#include "runtime/error.hpp"
#include "udf/aggregate/extreme.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/window.hpp"
#include "udf/core/operations.hpp"
#include "udf/hive/aggregate/decimal_totals.hpp"
#include "udf/hive/aggregate/parts.hpp"
#include "udf/hive/slots.hpp"
#include "udf/hive/types.hpp"

namespace trotter::hive {
namespace {

BoundFunction bind_count(const Call& call) {
  if (call.arguments.size() == 1) {
    return {.result = {.type = Kind::int64}, .aggregator = builtin_aggregator("COUNT", argument_types(call))};
  }
  return adapt(builtin_aggregator(op::count_rows, {}), Kind::int64, {.required = call.arguments.size(), .passed = {}});
}

class DecimalSum final : public Aggregator {
 public:
  DecimalSum(Type input, Type result, bool average) : input_{input}, result_{result}, average_{average} {}

  [[nodiscard]] size_t state_size() const override { return sizeof(DecimalTotal); }

  void update(States states, const Batch& arguments, Arena&, Arena&) const override {
    for (size_t row = 0; row < states.size(); ++row) {
      if (!arguments[0].is_null(row)) {
        auto& total = states.at<DecimalTotal>(row);
        total = total + DecimalTotal{arguments[0].values<Int128>()[row], 1};
      }
    }
  }

  void merge(States into, States from, Arena&) const override {
    for (size_t row = 0; row < into.size(); ++row) {
      into.at<DecimalTotal>(row) = into.at<DecimalTotal>(row) + from.at<DecimalTotal>(row);
    }
  }

  Vector finish(States states, Arena& scratch) const override {
    auto* nulls = scratch.allocate<uint8_t>(states.size());
    return tabulate(result_, states.size(), nulls, scratch, [&](size_t row) {
      const std::optional<Int128> value = states.at<DecimalTotal>(row).as(result_, input_, average_);
      nulls[row] = !value;
      return value.value_or(Int128{});
    });
  }

 private:
  Type input_;
  Type result_;
  bool average_;
};

BoundFunction bind_total(bool average, const Call& call) {
  check_counts(call, 1, 1);
  const Type type = call.arguments[0].type;
  if (type == Meaning::decimal) {
    const int whole = type.precision() - type.scale();
    const int scale = average ? std::min(type.scale() + 4, max_precision - whole) : type.scale();
    const Type result = decimal_type(average ? whole + scale : std::min(type.precision() + 10, max_precision), scale);
    return {.result = {.type = result}, .aggregator = std::make_shared<DecimalSum>(type, result, average)};
  }
  // A sum of BIGINTs wraps, but their average must not.
  const bool exact = is_integral(type) && !(average && type == Kind::int64);
  const Type parameter = exact ? type : double_parameter(call, 0);
  return {.result = {.type = exact && !average ? Kind::int64 : Kind::float64},
          .aggregator = builtin_aggregator(average ? "AVG" : "SUM", {parameter.kind()}),
          .parameters = {parameter}};
}

/// The order of ORDER BY, in which NaN is highest.
template <class T>
bool precedes(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a < b || (std::isnan(b) && !std::isnan(a)) || (a == b && std::signbit(a) > std::signbit(b));
  } else if constexpr (std::is_same_v<T, Timestamp>) {
    return a.value.value < b.value.value;
  } else {
    return a < b;
  }
}

template <bool greatest, class T>
bool beats(T value, T best) {
  return greatest ? precedes(best, value) : precedes(value, best);
}

template <bool greatest, class T, template <class Slot, bool (*)(Slot, Slot)> class Keep = KeepBest>
BoundFunction keep_best(Type type) {
  return adapt(std::make_shared<FoldAggregator<Keep<T, beats<greatest, T>>>>(), type);
}

Vector first_elements(const Vector& lists, Arena& arena) {
  return window::first_value(lists.elements(), {lists.values<Range>(), lists.size}, arena);
}

template <bool greatest>
BoundFunction bind_extreme(const Call& call) {
  check_counts(call, 1, 1);
  const Type type = call.arguments[0].type;
  switch (type.kind()) {
    case Kind::boolean: return keep_best<greatest, bool>(type);
    case Kind::int32: return keep_best<greatest, int32_t>(type);
    case Kind::int64: return keep_best<greatest, int64_t>(type);
    case Kind::float32: return keep_best<greatest, float>(type);
    case Kind::float64: return keep_best<greatest, double>(type);
    case Kind::int128: return keep_best<greatest, Timestamp>(type);
    case Kind::string:
    case Kind::bytes: return keep_best<greatest, std::string_view, KeepBestText>(type);
    case Kind::map: fail("{} cannot compare maps", call.name);
    default:
      return adapt(
          builtin_aggregator(op::collect_top, {type, type}, Type::list(type), {"1", greatest ? "desc" : "asc"}), type,
          {.required = 1, .passed = {0, 0}, .finish = first_elements});
  }
}

BoundFunction bind_collect_list(const Call& call) {
  check_counts(call, 1, 1);
  const Type result = Type::array(call.arguments[0].type);
  return adapt(builtin_aggregator(op::collect, argument_types(call), result), result, {.required = 1});
}

BoundFunction bind_collect_set(const Call& call) {
  check_counts(call, 1, 1);
  const auto values = [](const Vector& tallies, Arena& arena) {
    return with_elements(tallies, tallies.elements().fields()[0], arena);
  };
  const Type type = call.arguments[0].type;
  return adapt(make_tally(type), Type::array(type), {.required = 1, .finish = values});
}

}  // namespace

void register_basic_aggregates(FunctionRegistry& registry) {
  registry.add_aggregate({.hive = "count",
                          .usage = "* | [DISTINCT] value, ...",
                          .summary = "The number of rows, or of those in which no value is NULL.",
                          .example = "'heron'",
                          .gives = "1"},
                         {{.bind = bind_count}});
  registry.add_aggregate({.hive = "sum",
                          .usage = "[DISTINCT] number",
                          .summary = "The sum: a BIGINT for integers, a DECIMAL with ten more digits, or a DOUBLE.",
                          .example = "'7'",
                          .gives = "7.0"},
                         {{.bind = std::bind_front(bind_total, false)}});
  registry.add_aggregate({.hive = "avg",
                          .usage = "[DISTINCT] number",
                          .summary = "The mean: a DECIMAL with four more decimals, or a DOUBLE.",
                          .example = "1.5",
                          .gives = "1.50000"},
                         {{.bind = std::bind_front(bind_total, true)}});
  registry.add_aggregate({.hive = "min",
                          .usage = "value",
                          .summary = "The first value in ascending order that is not NULL.",
                          .example = "'ash'",
                          .gives = "ash"},
                         {{.bind = bind_extreme<false>}});
  registry.add_aggregate({.hive = "max",
                          .usage = "value",
                          .summary = "The last value in ascending order that is not NULL.",
                          .example = "array(4, 7)",
                          .gives = "[4,7]"},
                         {{.bind = bind_extreme<true>}});
  registry.add_aggregate({.hive = "collect_list",
                          .usage = "value",
                          .summary = "An array of the values that are not NULL.",
                          .example = "4",
                          .gives = "[4]"},
                         {{.bind = bind_collect_list}});
  registry.add_aggregate({.hive = "collect_set",
                          .usage = "value",
                          .summary = "An array of the distinct values that are not NULL.",
                          .example = "4",
                          .gives = "[4]"},
                         {{.bind = bind_collect_set}});
}

}  // namespace trotter::hive
