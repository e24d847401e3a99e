#include "udf/hive/aggregate/parts.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "udf/hive/cast.hpp"
#include "udf/hive/types.hpp"

namespace trotter::hive {
namespace {

class Adapted final : public WrappingAggregator {
 public:
  Adapted(AggregatorPtr inner, Type result, Adaptation adaptation)
      : WrappingAggregator{std::move(inner)}, result_{result}, adaptation_{std::move(adaptation)} {}

  void update(States states, const Batch& arguments, Arena& heap, Arena& scratch) const override {
    const auto columns = scratch.allocate_span<Vector>(adaptation_.passed.size());
    std::ranges::transform(adaptation_.passed, columns.begin(), [&](size_t index) { return arguments[index]; });
    const Batch passed{columns, arguments.rows};
    const uint8_t* nulls = any_nulls({arguments.columns.first(adaptation_.required), arguments.rows}, scratch);
    if (nulls == nullptr) {
      inner().update(states, passed, heap, scratch);
      return;
    }
    auto* kept = scratch.allocate<uint32_t>(arguments.rows);
    size_t count = 0;
    for (uint32_t row = 0; row < arguments.rows; ++row) {
      kept[count] = row;
      count += !nulls[row];
    }
    if (const Rows rows{kept, count}; !rows.empty()) {
      inner().update(take(states, rows, scratch), take(passed, rows, scratch), heap, scratch);
    }
  }

  Vector finish(States states, Arena& scratch) const override {
    Vector results = inner().finish(states, scratch);
    results = adaptation_.finish ? adaptation_.finish(results, scratch) : results;
    results.type = result_;
    return results;
  }

 private:
  Type result_;
  Adaptation adaptation_;
};

}  // namespace

AggregatorPtr builtin_aggregator(std::string_view name, const std::vector<Type>& arguments, std::optional<Type> target,
                                 std::vector<std::string> options) {
  Call call{.name = std::string{name}, .options = std::move(options), .target = target};
  for (const Type type : arguments) {
    call.arguments.push_back({.type = type});
  }
  return FunctionRegistry::builtin().bind(call).aggregator;
}

BoundFunction adapt(AggregatorPtr inner, Type result, Adaptation adaptation) {
  return {.result = {.type = result},
          .aggregator = std::make_shared<Adapted>(std::move(inner), result, std::move(adaptation))};
}

Aggregator::States take(Aggregator::States states, Rows rows, Arena& arena) {
  const auto groups = arena.allocate_span<char*>(rows.size());
  std::ranges::transform(rows, groups.begin(), [&](uint32_t row) { return states.groups[row]; });
  return {groups, states.offset};
}

Type double_parameter(const Call& call, size_t index) {
  const Type type = call.arguments[index].type;
  if (!is_numeric(type) && !is_text(type) && type != Meaning::timestamp && type != Meaning::null) {
    fail("{} takes numbers or strings, not {}", call.name, type_name(type));
  }
  return Kind::float64;
}

std::vector<double> constant_numbers(const Call& call, size_t index, std::string_view what) {
  const Argument& argument = call.arguments[index];
  const bool is_array = argument.type == Kind::list;
  const Type element = is_array ? argument.type.element() : argument.type;
  if (argument.constant && !argument.constant->is_null() && is_numeric(element)) {
    Arena arena;
    const Vector given = argument.constant->repeat(1, arena);
    const Vector numbers =
        bind_cast(element, Kind::float64)(is_array ? compact_ranges(given, arena).elements() : given, arena);
    if (!numbers.nulls || !std::ranges::contains(std::span{numbers.nulls, numbers.size}, 1)) {
      return {numbers.values<double>(), numbers.values<double>() + numbers.size};
    }
  }
  fail("the {} of {} must be a constant number", what, call.name);
}

size_t constant_count(const Call& call, size_t index, std::string_view what, size_t least) {
  const double count = is_integral(call.arguments[index].type) ? constant_numbers(call, index, what)[0] : -1;
  if (count < static_cast<double>(least) || count > INT32_MAX) {
    fail("the {} of {} must be an INT of at least {}", what, call.name, least);
  }
  return static_cast<size_t>(count);
}

}  // namespace trotter::hive
