// The functions that look into arrays and maps.

#include "udf/hive/collections.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/memory/bytes.hpp"
#include "runtime/text/script_text.hpp"
#include "runtime/vector/key_sort.hpp"
#include "runtime/vector/sort_key.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/operations.hpp"

namespace trotter::hive {
namespace {

/// The type of the first argument, which must be of that kind. A bare NULL is taken to hold strings.
Type collection_parameter(const Call& call, Kind kind, std::string_view wanted) {
  const Type type = call.arguments[0].type;
  if (type == Meaning::null) {
    return kind == Kind::map ? Type::map(Kind::string) : Type::array(Kind::string);
  }
  if (type != kind) {
    refuse_arguments(call, wanted);
  }
  return type;
}

/// Texts that are equal exactly where the values are.
const std::string_view* identities(const Vector& values, Arena& arena) {
  return values.type.is_textual() ? values.values<std::string_view>() : sort_keys(values, arena).data();
}

/// For each row, the first of `members` in its range that equals `wanted`, or `no_row`. A null equals nothing.
Rows find_members(const Vector& ranged, const Vector& members, const Vector& wanted, Arena& arena) {
  const std::string_view* have = identities(members, arena);
  const std::string_view* want = identities(wanted, arena);
  const auto found = arena.allocate_span<uint32_t>(ranged.size);
  for (size_t row = 0; row < ranged.size; ++row) {
    const Range range = wanted.is_null(row) ? Range{} : ranged.range(row);
    uint32_t member = range.start;
    while (member < range.end() && (!equal_padded(have[member], want[row]) || members.is_null(member))) {
      ++member;
    }
    found[row] = member < range.end() ? member : no_row;
  }
  return found;
}

/// Text is searched where it lies. Anything else is first turned into keys, so only what the rows hold should be.
Vector searchable(const Vector& ranged, Type member, Arena& arena) {
  return member.is_textual() ? ranged : compact_ranges(ranged, arena);
}

Vector index_array(const Batch& arguments, Arena& arena) {
  return gather(arguments[0].elements(), arguments.rows, arena, [&](size_t row) {
    const Range range = arguments[0].range(row);
    const auto position = arguments[1].values<uint64_t>()[row];
    return !arguments[1].is_null(row) && position < range.size ? range.start + position : no_row;
  });
}

Vector index_map(const Batch& arguments, Arena& arena) {
  const Vector maps = searchable(arguments[0], arguments[1].type, arena);
  const auto entries = maps.elements().fields();
  return take_or_null(entries[1], find_members(maps, entries[0], arguments[1], arena), arena);
}

BoundFunction bind_index(const Call& call) {
  check_counts(call, 2, 2);
  constexpr std::string_view wanted = "an array and a position, or a map and a key";
  const bool is_map = call.arguments[0].type == Kind::map;
  const Type type = collection_parameter(call, is_map ? Kind::map : Kind::list, wanted);
  // Cutting a key to the length of a CHAR or VARCHAR could make it match.
  const Type key = !is_map ? Kind::int64 : is_text(type.map_key()) ? Kind::string : type.map_key();
  if (!conversion_cost(call.arguments[1].type, key)) {
    refuse_arguments(call, wanted);
  }
  return {.result = {.type = is_map ? type.map_value() : type.element()},
          .kernel = is_map ? index_map : index_array,
          .parameters = {type, key},
          .cheap = true};
}

BoundFunction bind_size(const Call& call) {
  check_counts(call, 1, 1);
  const Type type =
      collection_parameter(call, call.arguments[0].type == Kind::map ? Kind::map : Kind::list, "an array or a map");
  return {.result = {.type = Kind::int32},
          .kernel =
              [](const Batch& arguments, Arena& arena) {
                return tabulate(Kind::int32, arguments.rows, nullptr, arena, [&](size_t row) {
                  return arguments[0].is_null(row) ? -1 : static_cast<int32_t>(arguments[0].range(row).size);
                });
              },
          .parameters = {type},
          .cheap = true};
}

/// The keys are part 0 of a map's entries, and the values part 1.
template <size_t part>
BoundFunction bind_map_part(const Call& call) {
  check_counts(call, 1, 1);
  const Type type = collection_parameter(call, Kind::map, "a map");
  const Type result = Type::array(type.element().fields()[part].type);
  return {.result = {.type = result},
          .kernel =
              [result](const Batch& arguments, Arena& arena) {
                const Vector& maps = arguments[0];
                return ranged_vector(result, {maps.values<Range>(), maps.size}, nullptr, maps.elements().fields()[part],
                                     arena);
              },
          .parameters = {type},
          .cheap = true};
}

Vector array_contains(const Batch& arguments, Arena& arena) {
  const Vector arrays = searchable(arguments[0], arguments[1].type, arena);
  const Rows found = find_members(arrays, arrays.elements(), arguments[1], arena);
  return tabulate(Kind::boolean, found.size(), nullptr, arena, [&](size_t row) { return found[row] != no_row; });
}

BoundFunction bind_array_contains(const Call& call) {
  check_counts(call, 2, 2);
  constexpr std::string_view wanted = "an array, and a value of the type of its elements";
  const Type element = collection_parameter(call, Kind::list, wanted).element();
  const Type value = call.arguments[1].type;
  const auto type = comparison_type(element, value);
  const bool any_null = value == Meaning::null || call.arguments[0].type == Meaning::null;
  if (!type || (is_text(element) != is_text(value) && !any_null)) {
    refuse_arguments(call, wanted);
  }
  return {.result = {.type = Kind::boolean},
          .kernel = array_contains,
          .parameters = {Type::array(*type), *type},
          .cheap = !type->is_nested()};
}

/// Sorts each array by those fields of its structs, or with none by the whole of each element.
BoundFunction bind_sorting(Type type, std::vector<size_t> fields, SortOrder order) {
  return {.result = {.type = type},
          .kernel =
              [fields = std::move(fields), order](const Batch& arguments, Arena& arena) {
                const Vector arrays = compact_ranges(arguments[0], arena);
                const Vector& elements = arrays.elements();
                const Vector keys = fields.empty() ? elements : tuple_fields(elements, fields, arena);
                const std::span ranges{arrays.values<Range>(), arrays.size};
                const Rows sorted = sort_within_ranges(ranges, sort_keys(batch_of(keys), {&order, 1}, arena), arena);
                return ranged_vector(arrays.type, ranges, arrays.nulls, take(elements, sorted, arena), arena);
              },
          .parameters = {type}};
}

BoundFunction bind_sort_array(const Call& call) {
  check_counts(call, 1, 1);
  return bind_sorting(collection_parameter(call, Kind::list, "an array"), {}, {});
}

BoundFunction bind_sort_array_by(const Call& call) {
  check_counts(call, 2, any_number);
  constexpr std::string_view wanted = "an array of structs, the names of fields, and then perhaps 'ASC' or 'DESC'";
  const Type type = collection_parameter(call, Kind::list, wanted);
  const auto is_name = [](const Argument& name) {
    return is_text(name.type) && name.constant && !name.constant->is_null();
  };
  if (!is_struct(type.element()) || !std::all_of(call.arguments.begin() + 1, call.arguments.end(), is_name)) {
    refuse_arguments(call, wanted);
  }
  const auto word = [&](size_t index) {
    return script_text::to_lower(call.arguments[index].constant.value().as<std::string_view>());
  };
  const size_t last = call.arguments.size() - 1;
  const SortOrder order{.descending = last > 1 && word(last) == "desc"};
  const bool has_order = order.descending || (last > 1 && word(last) == "asc");
  const auto fields = type.element().fields();
  std::vector<size_t> positions;
  for (size_t i = 1; i <= last - has_order; ++i) {
    const auto found =
        std::ranges::find_if(fields, [&](const Field& field) { return script_text::to_lower(field.name) == word(i); });
    if (found == fields.end()) {
      fail("sort_array_by: {} has no field {}", type_name(type.element()), quote(word(i)));
    }
    positions.push_back(found - fields.begin());
  }
  return bind_sorting(type, std::move(positions), order);
}

}  // namespace

Vector merge_repeated_keys(const Vector& maps, Arena& arena) {
  const Vector compact = compact_ranges(maps, arena);
  const auto entries = compact.elements().fields();
  const Groups groups = group_elements(compact, entries[0], arena);
  const size_t count = groups.groups.size();
  if (count == compact.elements().size) {
    return compact;
  }
  const Vector merged[] = {groups.take_firsts(entries[0], arena), gather(entries[1], count, arena, [&](size_t group) {
                             return groups.members_of(group).back();
                           })};
  return ranged_vector(maps.type, groups.rows, maps.nulls, tuple_vector(maps.type.element(), merged, count, arena),
                       arena);
}

void register_collections(FunctionRegistry& registry) {
  registry.add({.hive = ops::index,
                .usage = "collection, key",
                .summary = "The element of an array at a position from 0, or a map's value for a key, or else NULL.",
                .example = "array('a', 'b'), 1",
                .gives = "b"},
               {{.bind = bind_index}});
  registry.add({.hive = "size",
                .usage = "collection",
                .summary = "The number of elements in an array or map, or -1 for NULL.",
                .example = "array(4, 5)",
                .gives = "2"},
               {{.bind = bind_size}});
  registry.add({.hive = "map_keys",
                .usage = "map",
                .summary = "An array of a map's keys, which is empty for NULL.",
                .example = "map('a', 1, 'b', 2)",
                .gives = R"(["a","b"])"},
               {{.bind = bind_map_part<0>}});
  registry.add({.hive = "map_values",
                .usage = "map",
                .summary = "An array of a map's values, which is empty for NULL.",
                .example = "map('a', 1, 'b', 2)",
                .gives = "[1,2]"},
               {{.bind = bind_map_part<1>}});
  registry.add({.hive = "array_contains",
                .usage = "array, value",
                .summary = "Whether an array holds the value. It is false if either is NULL.",
                .example = "array(4, 5), 5",
                .gives = "true"},
               {{.bind = bind_array_contains}});
  registry.add({.hive = "sort_array",
                .usage = "array",
                .summary = "The array in ascending order, with NULLs first.",
                .example = "array(10, -1, 9)",
                .gives = "[-1,9,10]"},
               {{.bind = bind_sort_array}});
  registry.add({.hive = "sort_array_by",
                .usage = "array, field, ...[, 'ASC' | 'DESC']",
                .summary = "An array of structs in the order of the named fields.",
                .example = "array(struct(1), struct(2)), 'col1', 'DESC'",
                .gives = R"([{"col1":2},{"col1":1}])"},
               {{.bind = bind_sort_array_by}});
}

}  // namespace trotter::hive
