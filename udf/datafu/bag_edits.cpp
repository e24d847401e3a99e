#include <algorithm>

#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/registry.hpp"

// DataFu's functions that add to, take from, number or split a bag, without comparing its tuples.

namespace trotter {
namespace {

Vector concatenate_bags_of_bags(const Batch& arguments, Arena& arena) {
  return flatten_lists(with_elements(arguments[0], tuple_field(arguments[0].elements(), 0, arena), arena), arena);
}

BoundFunction bind_bag_concat(const Call& call) {
  check_counts(call, 1, any_number);
  if (call.arguments.size() > 1) {
    const Type bag = common_type(call, bag_parameters(call), Mixing::prefer_first);
    return {
        .result = {.type = bag}, .kernel = concatenate_lists, .parameters = std::vector(call.arguments.size(), bag)};
  }
  const Type tuple = bag_parameter(call, 0).element();
  const Type inner = field_type(call, tuple, 0);
  if (tuple.fields().size() != 1 || (inner != Kind::list && !inner.is_untyped())) {
    fail("{} needs several bags, or one whose tuples each hold only a bag", call.name);
  }
  const Type bag = inner == Kind::list ? inner : Type::list(Type::open_tuple(inner));
  return {.result = {.type = bag}, .kernel = concatenate_bags_of_bags, .parameters = {Type::bag({{.type = bag}})}};
}

/// The type of bag that holds the tuples of the first argument, and the tuple at `index` too.
Type bag_with(const Call& call, size_t index) {
  const Type bag = bag_parameter(call, 0);
  if (index >= call.arguments.size() || is_blank_constant(call.arguments[index])) {
    return bag;
  }
  const Type other = Type::list(tuple_parameter(call, index));
  return is_blank_constant(call.arguments[0]) ? other : common_type(bag, other, Mixing::prefer_first);
}

Overload add_tuple(bool at_end) {
  const auto kernel = [at_end](const Batch& arguments, Arena& arena) {
    const Vector single = lists_from_columns({arguments.columns.subspan(1), arguments.rows}, arena);
    const Vector parts[] = {at_end ? arguments[0] : single, at_end ? single : arguments[0]};
    return concatenate_lists({parts, arguments.rows}, arena);
  };
  return {.bind = [kernel](const Call& call) -> BoundFunction {
    check_counts(call, 2, 2);
    const Type bag = bag_with(call, 1);
    return {.result = {.type = bag}, .kernel = kernel, .parameters = {bag, bag.element()}};
  }};
}

/// From each bag, the tuple at `place_of(row)`, or else the row's default.
template <class PlaceOf>
Vector tuples_at(const Vector& bags, const Vector& defaults, Arena& arena, PlaceOf place_of) {
  const auto has = [&](size_t row) { return place_of(row) < bags.range(row).size; };
  const auto tuple_of = [&](size_t row) { return has(row) ? bags.range(row).start + place_of(row) : no_row; };
  const Vector choices[] = {defaults, gather(bags.elements(), bags.size, arena, tuple_of)};
  return choose_columns({choices, bags.size}, arena, has);
}

Vector first_tuples(const Batch& arguments, Arena& arena) {
  return tuples_at(arguments[0], arguments[1], arena, [](size_t) { return 0U; });
}

BoundFunction bind_first_tuple(const Call& call) {
  check_counts(call, 2, 2);
  const Type bag = bag_with(call, 1);
  return {.result = bag.fields()[0], .kernel = first_tuples, .parameters = {bag, bag.element()}};
}

Vector numbered_tuples(const Batch& arguments, Arena& arena) {
  const Vector& places = arguments[1];
  const Vector defaults =
      arguments.columns.size() > 2 ? arguments[2] : null_vector(arguments[0].type.element(), arguments.rows, arena);
  return tuples_at(arguments[0], defaults, arena,
                   [&](size_t row) { return places.is_null(row) ? no_row : places.values<uint32_t>()[row]; });
}

BoundFunction bind_tuple_from_bag(const Call& call) {
  check_counts(call, 2, 3);
  const Type bag = bag_with(call, 2);
  std::vector parameters{bag, int_parameter(call, 1), bag.element()};
  parameters.resize(call.arguments.size());
  return {.result = bag.fields()[0], .kernel = numbered_tuples, .parameters = parameters};
}

Overload enumerate(bool reversed) {
  return {.bind = [reversed](const Call& call) -> BoundFunction {
    check_counts(call, 1, 1, 1);
    const Type bag = bag_parameter(call, 0);
    const auto kernel = [reversed, start = int_option(call, 0, 0)](const Batch& arguments, Arena& arena) {
      const Vector bags = compact_ranges(arguments[0], arena);
      const Rows owners = element_owners(bags, arena);
      const Vector numbers = tabulate(Kind::int64, owners.size(), nullptr, arena, [&](int64_t tuple) {
        const Range range = bags.range(owners[tuple]);
        return start + (reversed ? range.end() - tuple - 1 : tuple - range.start);
      });
      return with_elements(bags, append_field(bags.elements(), numbers, arena), arena);
    };
    return {.result = {.type = Type::list(appended_type(bag.element(), {"i", Kind::int64}))},
            .kernel = kernel,
            .parameters = {bag}};
  }};
}

Vector split_bags(const Batch& arguments, bool numbered, Arena& arena) {
  const Vector bags = compact_ranges(with_nulls(arguments[1], arguments[0].nulls, arena), arena);
  const auto parts = arena.allocate_span<Range>(bags.elements().size);
  Picks numbers{bags.size, parts.size(), arena};
  size_t count = 0;
  for (size_t row = 0; row < bags.size; ++row) {
    const uint32_t most = std::max(arguments[0].values<int32_t>()[row], 1);
    Range rest = bags.range(row);
    for (uint32_t number = 0; rest.size > 0; ++number) {
      const Range part = parts[count++] = {rest.start, std::min(most, rest.size)};
      rest = {part.end(), rest.size - part.size};
      numbers.add(number);
    }
    numbers.end_row();
  }
  const Vector fields[] = {lists_of(parts.first(count), nullptr, bags.elements(), arena),
                           {.type = Kind::int32, .size = count, .data = numbers.elements().data()}};
  return lists_of(numbers.ranges(), bags.nulls, tuples_of({fields, numbered ? 2UZ : 1UZ}, arena), arena);
}

BoundFunction bind_bag_split(const Call& call) {
  check_counts(call, 2, 2, 1);
  const bool numbered = word_option(call, 0, "false") == "true";
  const Type bag = bag_parameter(call, 1);
  std::vector<Field> fields{{"data", bag}, {"index", Kind::int32}};
  fields.resize(numbered ? 2 : 1);
  return {.result = {.type = Type::bag(std::move(fields))},
          .kernel = [numbered](const Batch& arguments, Arena& arena) { return split_bags(arguments, numbered, arena); },
          .parameters = {int_parameter(call, 0), bag}};
}

Vector unordered_pairs(const Batch& arguments, Arena& arena) {
  const Vector& bags = arguments[0];
  Picks firsts{bags.size, bags.elements().size, arena};
  Picks seconds{0, bags.elements().size, arena};
  for (size_t row = 0; row < bags.size; ++row) {
    const Range range = bags.range(row);
    for (uint32_t first = range.start; first < range.end(); ++first) {
      for (uint32_t second = first + 1; second < range.end(); ++second) {
        firsts.add(first);
        seconds.add(second);
      }
    }
    firsts.end_row();
  }
  const Vector pair[] = {take(bags.elements(), firsts.elements(), arena),
                         take(bags.elements(), seconds.elements(), arena)};
  return lists_of(firsts.ranges(), nullptr, tuples_of(pair, arena), arena);
}

BoundFunction bind_unordered_pairs(const Call& call) {
  check_counts(call, 1, 1);
  const Type bag = bag_parameter(call, 0);
  return {.result = {.type = Type::bag({{"elem1", bag.element()}, {"elem2", bag.element()}})},
          .kernel = unordered_pairs,
          .parameters = {bag}};
}

Vector null_to_empty(const Batch& arguments, Arena&) {
  return without_nulls(arguments[0]);
}

Vector empty_to_null(const Batch& arguments, Arena& arena) {
  const Vector& bags = arguments[0];
  const Vector empty =
      tabulate(Kind::boolean, bags.size, nullptr, arena, [&](size_t row) { return bags.range(row).size == 0; });
  return with_nulls(bags, empty.values<uint8_t>(), arena);
}

Vector empty_to_null_fields(const Batch& arguments, Arena& arena) {
  const Vector bags = compact_ranges(arguments[0], arena);
  const Vector tuples[] = {bags.elements(), without_nulls(null_vector(bags.type.element(), 1, arena))};
  const Range blank{static_cast<uint32_t>(bags.elements().size), 1};
  const Vector ranges = tabulate(bags.type, bags.size, bags.nulls, arena, [&](size_t row) {
    return bags.range(row).size == 0 && !bags.is_null(row) ? blank : bags.range(row);
  });
  return with_elements(ranges, concatenate(tuples, arena), arena);
}

/// A function whose result has the name and type of its one bag.
Overload bag_to_bag(Vector (*kernel)(const Batch&, Arena&)) {
  return {.bind = [kernel](const Call& call) -> BoundFunction {
    check_counts(call, 1, 1);
    const Type bag = bag_parameter(call, 0);
    return {.result = {call.arguments[0].name, bag}, .kernel = kernel, .parameters = {bag}};
  }};
}

}  // namespace

void register_datafu_bag_edits(FunctionRegistry& registry) {
  registry.add({.pig = "datafu.pig.bags.BagConcat",
                .usage = "bag, ... | bag_of_bags",
                .summary = "Gives the tuples of all the bags, with repeats.",
                .example = "{(1), (2)}, {(2), (3)}",
                .gives = "{(1),(2),(2),(3)}"},
               {{.bind = bind_bag_concat}});
  registry.add({.pig = "datafu.pig.bags.AppendToBag",
                .usage = "bag, tuple",
                .summary = "Adds a tuple to the end of a bag.",
                .example = "{(1, 'a')}, (2, 'b')",
                .gives = "{(1,a),(2,b)}"},
               {add_tuple(true)});
  registry.add({.pig = "datafu.pig.bags.PrependToBag",
                .usage = "bag, tuple",
                .summary = "Adds a tuple to the start of a bag.",
                .example = "{(1, 'a')}, (2, 'b')",
                .gives = "{(2,b),(1,a)}"},
               {add_tuple(false)});
  registry.add({.pig = "datafu.pig.bags.FirstTupleFromBag",
                .usage = "bag, default",
                .summary = "Gives the first tuple of a bag, or the default if it has none.",
                .example = "{('a', 1), ('b', 2)}, null",
                .gives = "(a,1)"},
               {{.bind = bind_first_tuple}});
  registry.add({.pig = "datafu.pig.bags.TupleFromBag",
                .usage = "bag, index[, default]",
                .summary = "Gives the tuple at an index of a bag, counted from 0, or else the default or null.",
                .example = "{('a', 1), ('b', 2)}, 1",
                .gives = "(b,2)"},
               {{.bind = bind_tuple_from_bag}});
  registry.add({.pig = "datafu.pig.bags.Enumerate",
                .usage = "bag",
                .summary = "Adds to each tuple its index, counted from 0 or from the number that it is defined with.",
                .example_options = "'1'",
                .example = "{('a'), ('b')}",
                .gives = "{(a,1),(b,2)}"},
               {enumerate(false)});
  registry.add({.pig = "datafu.pig.bags.ReverseEnumerate",
                .usage = "bag",
                .summary = "Adds to each tuple its index from the end, counted from 0 or from the number that it is "
                           "defined with.",
                .example = "{('a'), ('b')}",
                .gives = "{(a,1),(b,0)}"},
               {enumerate(true)});
  registry.add({.pig = "datafu.pig.bags.BagSplit",
                .usage = "size, bag",
                .summary = "Splits a bag into bags of up to a size, which are numbered if it is defined with `'true'`.",
                .example_options = "'true'",
                .example = "2, {(7), (8), (9)}",
                .gives = "{({(7),(8)},0),({(9)},1)}"},
               {{.bind = bind_bag_split}});
  registry.add({.pig = "datafu.pig.bags.UnorderedPairs",
                .usage = "bag",
                .summary = "Pairs each tuple of a bag with each later one.",
                .example = "{(1), (2), (3)}",
                .gives = "{((1),(2)),((1),(3)),((2),(3))}"},
               {{.bind = bind_unordered_pairs}});
  registry.add({.pig = "datafu.pig.bags.NullToEmptyBag",
                .usage = "bag",
                .summary = "Gives an empty bag for null, and any other bag as it is.",
                .example = "null",
                .gives = "{}"},
               {bag_to_bag(null_to_empty)});
  registry.add({.pig = "datafu.pig.bags.EmptyBagToNull",
                .usage = "bag",
                .summary = "Gives null for an empty bag, and any other bag as it is.",
                .example = "{}",
                .gives = ""},
               {bag_to_bag(empty_to_null)});
  registry.add({.pig = "datafu.pig.bags.EmptyBagToNullFields",
                .usage = "bag",
                .summary = "Gives an empty bag one tuple of nulls, so that flattening it keeps the row.",
                .example = "{}",
                .gives = "{()}"},
               {bag_to_bag(empty_to_null_fields)});
}

}  // namespace trotter
