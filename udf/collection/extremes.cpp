#include <algorithm>
#include <numeric>

#include "runtime/error.hpp"
#include "runtime/vector/sort_key.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/cast.hpp"
#include "udf/registry.hpp"

// The tuples of a bag that have the greatest or least value in one field. Of equal ones, the earlier wins.

namespace trotter {
namespace {

std::span<std::string_view> ordered_keys(const Vector& values, SortOrder order, Arena& arena) {
  return sort_keys({{&values, 1}, values.size}, {&order, 1}, arena);
}

/// For each tuple of compact `bags`, the field that its row's position names.
Vector fields_by_row(const Vector& bags, const Vector& positions, Arena& arena) {
  const Vector tuples = cast_vector(bags.elements(), open_type(bags.type.element()), arena);
  const Rows owners = element_owners(bags, arena);
  return gather(tuples.elements(), tuples.size, arena, [&](size_t tuple) {
    const auto position = positions.values<uint32_t>()[owners[tuple]];
    return position < tuples.range(tuple).size ? tuples.range(tuple).start + position : no_row;
  });
}

Vector top(const Batch& arguments, std::optional<size_t> position, SortOrder order, Arena& arena) {
  const Vector bags = compact_ranges(with_nulls(arguments[2], any_nulls(arguments, arena), arena), arena);
  const Vector values =
      position ? tuple_field(bags.elements(), *position, arena) : fields_by_row(bags, arguments[1], arena);
  const auto keys = ordered_keys(values, order, arena);
  const auto tuples = arena.allocate_span<uint32_t>(keys.size());
  std::iota(tuples.begin(), tuples.end(), 0);
  Picks picks{bags.size, tuples.size(), arena};
  for (size_t row = 0; row < bags.size; ++row) {
    const auto bag = tuples.subspan(bags.range(row).start, bags.range(row).size);
    const auto best = bag.first(std::clamp<int64_t>(arguments[0].values<int32_t>()[row], 0, bag.size()));
    std::partial_sort(bag.begin(), best.end(), bag.end(),
                      [&](uint32_t a, uint32_t b) { return std::pair{keys[a], a} < std::pair{keys[b], b}; });
    for (const uint32_t tuple : best) {
      picks.add(tuple);
    }
    picks.end_row();
  }
  return picks.take_from(bags);
}

BoundFunction bind_top(const Call& call) {
  check_counts(call, 3, 3, 1);
  const Type bag = bag_parameter(call, 2);
  const SortOrder order{.descending = word_option(call, 0, "desc") != "asc"};
  std::optional<size_t> position;
  if (call.arguments[1].constant && call.arguments[1].type == Kind::int32) {
    position = constant_int(call, 1);
    field_type(call, bag.element(), *position);
  }
  return {.result = {call.arguments[2].name, bag},
          .kernel = [=](const Batch& arguments, Arena& arena) { return top(arguments, position, order, arena); },
          .parameters = {int_parameter(call, 0), int_parameter(call, 1), bag}};
}

Vector extreme_tuples(const Vector& given, size_t position, SortOrder order, Arena& arena) {
  const Vector bags = compact_ranges(given, arena);
  const Vector values = tuple_field(bags.elements(), position, arena);
  const auto keys = ordered_keys(values, order, arena);
  return gather(bags.elements(), bags.size, arena, [&](size_t row) {
    uint32_t best = no_row;
    for (uint32_t tuple = bags.range(row).start; tuple < bags.range(row).end(); ++tuple) {
      if (!values.is_null(tuple) && (best == no_row || keys[tuple] < keys[best])) {
        best = tuple;
      }
    }
    return best;
  });
}

BoundFunction bind_extreme(const Call& call, size_t position, SortOrder order) {
  const Type bag = bag_parameter(call, 0);
  field_type(call, bag.element(), position);
  return {.result = {call.arguments[0].name, bag.element()},
          .kernel = [=](const Batch& arguments,
                        Arena& arena) { return extreme_tuples(arguments[0], position, order, arena); },
          .parameters = {bag}};
}

BoundFunction bind_extremal_tuple(const Call& call) {
  check_counts(call, 1, 1, 2);
  const int32_t field = int_option(call, 0, 1);
  if (field < 1) {
    fail("{} counts fields from 1, so there is no field {}", call.name, field);
  }
  std::string order = word_option(call, 1, "max");
  order.erase(0, order.find_first_not_of(' '));
  const auto words_for_least = {"min", "desc", "-", "small", "least"};
  const bool least = std::ranges::any_of(words_for_least, [&](const char* word) { return order.starts_with(word); });
  return bind_extreme(call, field - 1, {.descending = !least});
}

BoundFunction bind_max_tuple(const Call& call) {
  check_counts(call, 1, 1);
  return bind_extreme(call, 0, {.descending = true});
}

}  // namespace

void register_extreme_tuple_functions(FunctionRegistry& registry) {
  registry.add({.pig = "TOP",
                .aliases = {"org.apache.pig.piggybank.evaluation.util.Top"},
                .usage = "count, column, bag",
                .summary = "Keeps the tuples with the greatest values in a column, counted from 0, or the least if it "
                           "is defined with `'ASC'`.",
                .example = "1, 1, {('a', 3), ('b', 9), ('c', 5)}",
                .gives = "{(b,9)}"},
               {{.bind = bind_top}});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.ExtremalTupleByNthField",
                .usage = "bag",
                .summary = "Gives the tuple with the `'max'` or `'min'` of a field, counted from 1, ignoring nulls.",
                .example_options = "'2', 'min'",
                .example = "{('a', 3), ('b', 1), ('c', 5)}",
                .gives = "(b,1)"},
               {{.bind = bind_extremal_tuple}});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.MaxTupleBy1stField",
                .usage = "bag",
                .summary = "Gives the tuple with the greatest first field.",
                .example = "{(3L, 'a'), (9L, 'b'), (5L, 'c')}",
                .gives = "(9,b)"},
               {{.bind = bind_max_tuple}});
}

}  // namespace trotter
