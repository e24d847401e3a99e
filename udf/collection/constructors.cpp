#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/cast.hpp"
#include "udf/core/map_keys.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

BoundFunction bind_to_tuple(const Call& call) {
  check_counts(call, 0, any_number);
  std::vector<Field> fields;
  for (const Argument& argument : call.arguments) {
    fields.push_back({argument.name, argument.type});
  }
  const Type type = Type::tuple(std::move(fields));
  return {.result = {.type = type},
          .kernel = [type](const Batch& arguments,
                           Arena& arena) { return tuple_vector(type, arguments.columns, arguments.rows, arena); },
          .cheap = true};
}

/// The type of the tuple that TOBAG makes of a value.
Type as_tuple(Type type) {
  const Type wrapped = Type::tuple({{.type = type}});
  return type.is_tuple() ? type : wrapped;
}

Vector bags_from_arguments(const Batch& arguments, Type bag, Arena& arena) {
  std::vector<Vector> tuples;
  for (const Vector& value : arguments.columns) {
    tuples.push_back(cast_vector(value.type.is_tuple() ? value : wrap_in_tuples(value, arena), bag.element(), arena));
  }
  return tuples.empty() ? without_nulls(null_vector(bag, arguments.rows, arena))
                        : lists_from_columns({tuples, arguments.rows}, arena);
}

BoundFunction bind_to_bag(const Call& call) {
  check_counts(call, 0, any_number);
  Type tuple = as_tuple(call.arguments.empty() ? Type{} : call.arguments[0].type);
  for (const Argument& argument : call.arguments) {
    tuple = common_type(tuple, as_tuple(argument.type));
  }
  const Type bag = Type::list(tuple);
  return {.result = {.type = bag},
          .kernel = [bag](const Batch& arguments, Arena& arena) { return bags_from_arguments(arguments, bag, arena); }};
}

Vector bags_without_nulls(const Batch& arguments, Arena& arena) {
  const Vector all = lists_from_columns(arguments, arena);
  const auto known = [&](size_t, uint32_t value) { return !all.elements().is_null(value); };
  return as_bags(select_elements(all, arena, known), arena);
}

/// Piggybank's ToBag, which wraps tuples too and leaves nulls out.
BoundFunction bind_to_bag_without_nulls(const Call& call) {
  check_counts(call, 1, any_number);
  const Type type = common_type(call, argument_types(call));
  return {.result = {.type = Type::bag({{.type = type}})},
          .kernel = bags_without_nulls,
          .parameters = std::vector(call.arguments.size(), type)};
}

/// Maps from compact lists, given each element's key and value. The last value of a key wins.
Vector make_maps(const Vector& compact, Vector keys, const Vector& values, Arena& arena) {
  // A null key becomes the empty one, which is how Pig stores it.
  keys.nulls = nullptr;
  const Vector entries[] = {keys, values};
  Vector maps = with_elements(compact, tuples_of(entries, arena), arena);
  maps.type = Type::map(values.type);
  return drop_repeated_keys(maps, arena);
}

Vector maps_from_arguments(const Batch& arguments, Arena& arena) {
  std::vector<Vector> pairs;
  for (size_t i = 0; i < arguments.columns.size(); i += 2) {
    pairs.push_back(tuples_of(arguments.columns.subspan(i, 2), arena));
  }
  const Vector lists = compact_ranges(lists_from_columns({pairs, arguments.rows}, arena), arena);
  return make_maps(lists, lists.elements().fields()[0], lists.elements().fields()[1], arena);
}

Vector maps_from_bags(const Batch& arguments, Arena& arena) {
  const Vector bags = compact_ranges(arguments[0], arena);
  const Vector& pairs = bags.elements();
  for (size_t pair = 0; pair < pairs.size; ++pair) {
    const size_t width = pairs.type == Kind::tuple ? pairs.fields().size() : pairs.range(pair).size;
    if (width != 2) {
      fail("TOMAP needs a bag of (key, value) pairs, but a tuple has {} fields", width);
    }
  }
  const Vector keys = cast_vector(tuple_field(pairs, 0, arena), Kind::string, arena);
  return make_maps(bags, keys, tuple_field(pairs, 1, arena), arena);
}

BoundFunction bind_map_of_bag(const Call& call) {
  const Type bag = bag_parameter(call, 0);
  if (const Type key = field_type(call, bag.element(), 0); key != Kind::string && !key.is_untyped()) {
    fail("the keys of a map must be chararrays, not {}", spell(key));
  }
  return {
      .result = {.type = Type::map(field_type(call, bag.element(), 1))}, .kernel = maps_from_bags, .parameters = {bag}};
}

BoundFunction bind_to_map(const Call& call) {
  check_counts(call, 1, any_number);
  const size_t count = call.arguments.size();
  if (count == 1) {
    return bind_map_of_bag(call);
  }
  if (count % 2 != 0) {
    fail("{} needs a value for each key, but has {} arguments", call.name, count);
  }
  Type value = call.arguments[1].type;
  for (size_t i = 3; i < count; i += 2) {
    value = common_type(value, call.arguments[i].type);
  }
  BoundFunction bound{.result = {.type = Type::map(value)}, .kernel = maps_from_arguments};
  for (size_t i = 0; i < count; ++i) {
    bound.parameters.push_back(i % 2 == 0 ? string_parameter(call, i) : value);
  }
  return bound;
}

}  // namespace

void register_collection_constructors(FunctionRegistry& registry) {
  registry.add({.pig = "TOTUPLE",
                .aliases = {"org.apache.pig.piggybank.evaluation.util.ToTuple"},
                .usage = "value, ...",
                .summary = "Makes a tuple of its arguments.",
                .example = "'heron', 3",
                .gives = "(heron,3)"},
               {{.bind = bind_to_tuple}});
  registry.add({.pig = "TOBAG",
                .usage = "value, ...",
                .summary = "Makes a bag of its arguments, putting each that is not a tuple in a tuple of its own.",
                .example = "1, 'a', (2, 3)",
                .gives = "{(1),(a),(2,3)}"},
               {{.bind = bind_to_bag}});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.util.ToBag",
                .usage = "value, ...",
                .summary = "Makes a bag with a tuple for each argument that is not null.",
                .example = "1, null, 3",
                .gives = "{(1),(3)}"},
               {{.bind = bind_to_bag_without_nulls}});
  registry.add({.pig = "TOMAP",
                .usage = "key, value, ... | bag_of_pairs",
                .summary = "Makes a map of keys and values; the last value of a repeated key wins.",
                .example = "'k', 1, 'k', 2",
                .gives = "[k#2]"},
               {{.bind = bind_to_map}});
}

}  // namespace trotter
