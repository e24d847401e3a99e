#include <algorithm>

#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/registry.hpp"

// DataFu's functions that count, deduplicate, group or join the tuples within bags.

namespace trotter {
namespace {

BoundFunction bind_count_each(const Call& call) {
  check_counts(call, 1, 1, 1);
  const bool flatten = word_option(call, 0, "") == "flatten";
  const Type bag = bag_parameter(call, 0);
  const auto kernel = [flatten](const Batch& arguments, Arena& arena) {
    const Vector bags = compact_ranges(arguments[0], arena);
    const Groups equal = group_elements(bags, bags.elements(), arena);
    const Vector tuples = equal.take_firsts(bags.elements(), arena);
    const Vector counts =
        tabulate(Kind::int32, tuples.size, nullptr, arena, [&](size_t group) { return equal.groups[group].size; });
    const Vector counted = append_field(flatten ? tuples : wrap_in_tuples(tuples, arena), counts, arena);
    return lists_of(equal.rows, bags.nulls, counted, arena);
  };
  const Type wrapped = Type::tuple({{"tuple_schema", bag.element()}});
  return {.result = {.type = Type::list(appended_type(flatten ? bag.element() : wrapped, {"count", Kind::int32}))},
          .kernel = kernel,
          .parameters = {bag}};
}

BoundFunction bind_count_distinct_up_to(const Call& call) {
  check_counts(call, 1, 1, 1);
  const int32_t most = int_option(call, 0, 0);
  if (most < 1) {
    fail("{} must be defined with the positive number at which to stop counting", call.name);
  }
  const auto kernel = [most](const Batch& arguments, Arena& arena) {
    const Vector distinct = distinct_elements(arguments[0], arena);
    return tabulate(Kind::int32, distinct.size, nullptr, arena,
                    [&](size_t row) { return std::min<uint32_t>(distinct.range(row).size, most); });
  };
  return {.result = {"CountDistinctUpTo", Kind::int32}, .kernel = kernel, .parameters = {bag_parameter(call, 0)}};
}

BoundFunction bind_distinct_by(const Call& call) {
  check_counts(call, 1, 1, any_number);
  if (call.options.empty()) {
    fail("{} must be defined with the positions of the fields to compare, counted from 0", call.name);
  }
  const Type bag = bag_parameter(call, 0);
  std::vector<size_t> positions;
  for (size_t i = 0; i < call.options.size(); ++i) {
    positions.push_back(int_option(call, i, 0));
    field_type(call, bag.element(), positions.back());
  }
  const auto kernel = [positions](const Batch& arguments, Arena& arena) {
    const Vector bags = compact_ranges(arguments[0], arena);
    return distinct_by(bags, tuple_fields(bags.elements(), positions, arena), arena);
  };
  return {.result = {.type = bag}, .kernel = kernel, .parameters = {bag}};
}

std::optional<size_t> position_of(std::string_view name, Type tuple) {
  const auto fields = tuple.fields();
  const auto found = std::ranges::find(fields, name, &Field::name);
  return name.empty() || found == fields.end() ? std::nullopt : std::optional<size_t>{found - fields.begin()};
}

/// `keys` has a tuple for each tuple of compact `bags`. One of a single field stands for that field.
Vector group_bags(const Vector& bags, Vector keys, Arena& arena) {
  if (keys.type == Kind::tuple && keys.fields().size() == 1) {
    keys = keys.fields()[0];
  }
  const Groups groups = group_elements(bags, keys, arena);
  const Vector fields[] = {groups.take_firsts(keys, arena),
                           lists_of(groups.groups, nullptr, take(bags.elements(), groups.members, arena), arena)};
  return lists_of(groups.rows, bags.nulls, tuples_of(fields, arena), arena);
}

/// For keys that have no names: the second bag holds each tuple's key, in the same order.
Vector group_by_second_bag(const Batch& arguments, Arena& arena) {
  for (size_t row = 0; row < arguments.rows; ++row) {
    if (arguments[0].range(row).size != arguments[1].range(row).size) {
      fail("the second bag of BagGroup must be a projection of the first, but their sizes differ");
    }
  }
  return group_bags(compact_ranges(arguments[0], arena), compact_ranges(arguments[1], arena).elements(), arena);
}

BoundFunction bind_bag_group(const Call& call) {
  check_counts(call, 2, 2);
  BoundFunction bound{.kernel = group_by_second_bag, .parameters = bag_parameters(call)};
  const Type bag = bound.parameters[0];
  Type key = bound.parameters[1].element();
  std::vector<size_t> positions;
  std::vector<Field> named;
  for (const Field& field : key.fields()) {
    if (const auto position = position_of(field.name, bag.element())) {
      positions.push_back(*position);
      named.push_back(bag.element().fields()[*position]);
    }
  }
  if (!named.empty() && named.size() == key.fields().size()) {
    key = Type::tuple(std::move(named));
    bound.kernel = [positions](const Batch& arguments, Arena& arena) {
      const Vector bags = compact_ranges(arguments[0], arena);
      return group_bags(bags, tuple_fields(bags.elements(), positions, arena), arena);
    };
  }
  const Type group = key == Kind::tuple && key.fields().size() == 1 ? key.fields()[0].type : key;
  bound.result.type = Type::bag({{"group", group}, {call.arguments[0].name, bag}});
  return bound;
}

struct BagJoin {
  /// The first `required` bags must have a key for it to be kept. The others are padded with nulls.
  size_t required;
  std::vector<size_t> key_positions;
  Type key_type;

  Vector operator()(const Batch& arguments, Arena& arena) const;
};

/// Adds every way of choosing one tuple from each bag's `choices`.
void add_combinations(std::span<const Rows> choices, std::span<Picks> picks) {
  size_t combinations = 1;
  for (const Rows tuples : choices) {
    combinations = std::min<size_t>(combinations * tuples.size(), no_row);
  }
  for (size_t combination = 0; combination < combinations; ++combination) {
    for (size_t bag = 0, rest = combination; bag < choices.size(); rest /= choices[bag++].size()) {
      picks[bag].add(choices[bag][rest % choices[bag].size()]);
    }
  }
}

Vector BagJoin::operator()(const Batch& arguments, Arena& arena) const {
  const size_t count = key_positions.size();
  std::vector<Vector> bags;
  std::vector<Vector> keys;
  std::vector<Picks> picks;
  for (size_t bag = 0; bag < count; ++bag) {
    bags.push_back(compact_ranges(arguments[2 * bag], arena));
    keys.push_back(bag_column(bags[bag], key_positions[bag], key_type, arena));
    picks.emplace_back(arguments.rows, bags[bag].elements().size, arena);
  }
  const Vector all_keys = concatenate_lists({keys, arguments.rows}, arena);
  const Rows bag_of = element_columns({keys, arguments.rows}, arena);
  const Groups groups = group_elements(all_keys, all_keys.elements(), arena);

  // Each key's place among the tuples of its own bag, in the order of the groups' members.
  std::vector<uint32_t> seen(count);
  const Vector places =
      tabulate(Kind::int32, bag_of.size(), nullptr, arena, [&](size_t i) { return seen[bag_of[i]]++; });
  const Rows tuples{take(places, groups.members, arena).values<uint32_t>(), bag_of.size()};

  std::vector<Rows> choices(count);
  for (const Range row : groups.rows) {
    for (const Range group : groups.groups.subspan(row.start, row.size)) {
      for (uint32_t bag = 0, next = group.start; bag < count; ++bag) {
        const uint32_t start = next;
        while (next < group.end() && bag_of[groups.members[next]] == bag) {
          ++next;
        }
        choices[bag] = next == start && bag >= required ? Rows{&no_row, 1} : tuples.subspan(start, next - start);
      }
      add_combinations(choices, picks);
    }
    picks[0].end_row();
  }
  for (size_t bag = 0; bag < count; ++bag) {
    bags[bag] = take_or_null(bags[bag].elements(), picks[bag].elements(), arena);
  }
  return lists_of(picks[0].ranges(), nullptr, stitch_tuples(bags, arena), arena);
}

BoundFunction bind_join(const Call& call, std::string_view kind) {
  const size_t count = call.arguments.size() / 2;
  if (call.arguments.size() % 2 != 0) {
    fail("{} needs each bag to be followed by the name of its key", call.name);
  }
  if (kind != "inner" && kind != "left" && kind != "full") {
    fail("{} must be defined with 'inner', 'left' or 'full', not {}", call.name, quote(kind));
  }
  BagJoin join{.required = kind == "inner" ? count : kind == "left" ? 1 : 0};
  BoundFunction bound{.parameters = argument_types(call)};
  std::vector<Field> fields;
  for (size_t i = 0; i < call.arguments.size(); i += 2) {
    bound.parameters[i] = bag_parameter(call, i);
    const Type tuple = bound.parameters[i].element();
    const std::string_view name = constant_text(call, i + 1);
    const auto position = position_of(name, tuple);
    if (!position) {
      fail("argument {} of {} has no field {}: its tuples are {}", i + 1, call.name, quote(name), spell(tuple));
    }
    const Type key = tuple.fields()[*position].type;
    join.key_positions.push_back(*position);
    join.key_type = i == 0 ? key : common_type(join.key_type, key);
    for (const Field& field : tuple.fields()) {
      const std::string& bag_name = call.arguments[i].name;
      fields.push_back({bag_name.empty() || field.name.empty() ? "" : bag_name + "::" + field.name, field.type});
    }
  }
  bound.result.type = Type::bag(std::move(fields));
  bound.kernel = std::move(join);
  return bound;
}

BoundFunction bind_bag_join(const Call& call) {
  check_counts(call, 2, any_number, 1);
  return bind_join(call, word_option(call, 0, "inner"));
}

BoundFunction bind_bag_left_outer_join(const Call& call) {
  check_counts(call, 2, any_number);
  return bind_join(call, "left");
}

}  // namespace

void register_datafu_bag_groups(FunctionRegistry& registry) {
  registry.add(
      {.pig = "datafu.pig.bags.CountEach",
       .usage = "bag",
       .summary = "Pairs each distinct tuple with its count, in one flat tuple if it is defined with `'flatten'`.",
       .example = "{('a'), ('b'), ('a')}",
       .gives = "{((a),2),((b),1)}"},
      {{.bind = bind_count_each}});
  registry.add({.pig = "datafu.pig.bags.CountDistinctUpTo",
                .usage = "bag",
                .summary = "Counts the distinct tuples of a bag, up to the number that it is defined with.",
                .example_options = "'2'",
                .example = "{('a'), ('b'), ('a'), ('c')}",
                .gives = "2"},
               {{.bind = bind_count_distinct_up_to}});
  registry.add({.pig = "datafu.pig.bags.DistinctBy",
                .usage = "bag",
                .summary = "Keeps the first of the tuples that agree in the fields whose positions it is defined with.",
                .example_options = "'0'",
                .example = "{('a', 1), ('a', 2), ('b', 3)}",
                .gives = "{(a,1),(b,3)}"},
               {{.bind = bind_distinct_by}});
  registry.add({.pig = "datafu.pig.bags.BagGroup",
                .usage = "bag, bag.(key, ...)",
                .summary = "Groups the tuples of a bag, giving a bag of each key and its tuples.",
                .example = "{('a', 1), ('b', 2), ('a', 3)}, {('a'), ('b'), ('a')}",
                .gives = "{(a,{(a,1),(a,3)}),(b,{(b,2)})}"},
               {{.bind = bind_bag_group}});
  registry.add({.pig = "datafu.pig.bags.BagJoin",
                .usage = "bag, key_name, ...",
                .summary = "Joins bags on the named fields; define it with `'left'` or `'full'` for an outer join.",
                .example = "(bag{(k:int, x:int)}){(1, 10), (2, 20)}, 'k', (bag{(k:int, y:int)}){(2, 7)}, 'k'",
                .gives = "{(2,20,2,7)}"},
               {{.bind = bind_bag_join}});
  registry.add({.pig = "datafu.pig.bags.BagLeftOuterJoin",
                .usage = "bag, key_name, ...",
                .summary = "Joins bags on the named fields, keeping every tuple of the first.",
                .example = "(bag{(k:int, x:int)}){(1, 10), (2, 20)}, 'k', (bag{(k:int, y:int)}){(2, 7)}, 'k'",
                .gives = "{(1,10,,),(2,20,2,7)}"},
               {{.bind = bind_bag_left_outer_join}});
}

}  // namespace trotter
