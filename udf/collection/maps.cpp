#include "runtime/error.hpp"
#include "runtime/text/value_text.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/cast.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

constexpr size_t key_field = 0;
constexpr size_t value_field = 1;

/// Bags of one field of each map's entries.
Overload entry_parts(size_t field, bool distinct) {
  const auto kernel = [=](const Batch& arguments, Arena& arena) {
    const Vector parts = with_elements(arguments[0], arguments[0].elements().fields()[field], arena);
    return as_bags(distinct ? distinct_elements(parts, arena) : parts, arena);
  };
  return {.bind = [=](const Call& call) -> BoundFunction {
    check_counts(call, 1, 1);
    const Type map = map_parameter(call, 0);
    return {.result = {.type = Type::bag({map.element().fields()[field]})}, .kernel = kernel, .parameters = {map}};
  }};
}

Vector invert_maps(const Batch& arguments, Arena& arena) {
  const Vector& all_values = arguments[0].elements().fields()[value_field];
  const Vector maps =
      select_elements(arguments[0], arena, [&](size_t, uint32_t entry) { return !all_values.is_null(entry); });
  const auto entries = maps.elements().fields();
  const Vector new_keys = cast_vector(to_text(entries[value_field], arena), Kind::string, arena);
  const Groups groups = group_elements(maps, new_keys, arena);
  const Vector old_keys = lists_of(groups.groups, nullptr, take(entries[key_field], groups.members, arena), arena);
  const Vector inverted[] = {groups.take_firsts(new_keys, arena),
                             cast_vector(as_bags(old_keys, arena), Kind::dynamic, arena)};
  return ranged_vector(Type::map(Kind::dynamic), groups.rows, maps.nulls, tuples_of(inverted, arena), arena);
}

BoundFunction bind_inverse_map(const Call& call) {
  check_counts(call, 1, 1);
  const Type map = map_parameter(call, 0);
  if (map.map_value().is_nested()) {
    fail("{} cannot make keys of values of type {}", call.name, spell(map.map_value()));
  }
  return {.result = {.type = Type::map(Kind::dynamic)}, .kernel = invert_maps, .parameters = {map}};
}

}  // namespace

void register_map_functions(FunctionRegistry& registry) {
  registry.add({.pig = "KEYSET",
                .usage = "map",
                .summary = "Gives a bag of a map's keys.",
                .example = "['ash'#'tree']",
                .gives = "{(ash)}"},
               {entry_parts(key_field, false)});
  registry.add({.pig = "VALUELIST",
                .usage = "map",
                .summary = "Gives a bag of a map's values, with repeats.",
                .example = "['ash'#'tree', 'oak'#'tree']",
                .gives = "{(tree),(tree)}"},
               {entry_parts(value_field, false)});
  registry.add({.pig = "VALUESET",
                .usage = "map",
                .summary = "Gives a bag of a map's distinct values.",
                .example = "['ash'#'tree', 'oak'#'tree']",
                .gives = "{(tree)}"},
               {entry_parts(value_field, true)});
  registry.add({.pig = "INVERSEMAP",
                .usage = "map",
                .summary = "Maps the text of each value that is not null to a bag of the keys that have it.",
                .example = "['ash'#'tree']",
                .gives = "[tree#{(ash)}]"},
               {{.bind = bind_inverse_map}});
}

}  // namespace trotter
