// The functions that make arrays, maps, structs and unions, and the one that takes a union apart.

#include <functional>

#include "runtime/error.hpp"
#include "runtime/text/script_text.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/core/operations.hpp"
#include "udf/hive/collections.hpp"
#include "udf/hive/kernels.hpp"

namespace trotter::hive {
namespace {

/// The common type of every `step`th argument from `first` on. With nothing to go by it is STRING.
Type member_type(const Call& call, size_t first, size_t step) {
  Type type = Type::of(Meaning::null);
  for (size_t i = first; i < call.arguments.size(); i += step) {
    const auto mixed = hive::common_type(type, call.arguments[i].type);
    if (!mixed) {
      refuse_arguments(call, "members that have a common type");
    }
    type = *mixed;
  }
  return type == Meaning::null ? Kind::string : type;
}

BoundFunction bind_array(const Call& call) {
  const Type element = member_type(call, 0, 1);
  return bind_builtin(op::make_range, std::vector(call.arguments.size(), element), Type::array(element));
}

BoundFunction bind_map(const Call& call) {
  const Type type = Type::map(member_type(call, 1, 2), member_type(call, 0, 2));
  if (call.arguments.size() % 2 != 0 || type.map_key().is_nested()) {
    refuse_arguments(call, "keys and values in turn, where a key is not a collection");
  }
  std::vector<Type> parameters;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    parameters.push_back(type.element().fields()[i % 2].type);
  }
  return {.result = {.type = type},
          .kernel =
              [type, make_range = bind_builtin(op::make_range, {}, type).kernel](const Batch& arguments, Arena& arena) {
                const auto entries = arena.allocate_span<Vector>(arguments.columns.size() / 2);
                for (size_t i = 0; i < entries.size(); ++i) {
                  entries[i] = tuple_vector(type.element(), arguments.columns.subspan(2 * i, 2), arguments.rows, arena);
                }
                return merge_repeated_keys(make_range({entries, arguments.rows}, arena), arena);
              },
          .parameters = std::move(parameters)};
}

BoundFunction bind_struct(const Call& call) {
  std::vector<Field> fields;
  for (const Argument& argument : call.arguments) {
    fields.push_back({fmt::format("col{}", fields.size() + 1), argument.type});
  }
  return bind_builtin(op::make_tuple, argument_types(call), Type::tuple(std::move(fields)));
}

BoundFunction bind_named_struct(const Call& call) {
  std::vector<Field> fields;
  for (size_t i = 0; i < call.arguments.size(); i += 2) {
    const Argument& name = call.arguments[i];
    if (i + 1 == call.arguments.size() || !is_text(name.type) || !name.constant || name.constant->is_null()) {
      refuse_arguments(call, "constant names and values in turn");
    }
    fields.push_back({script_text::to_lower(name.constant->as<std::string_view>()), call.arguments[i + 1].type});
  }
  const Type type = Type::tuple(std::move(fields));
  return {.result = {.type = type},
          .kernel =
              [type](const Batch& arguments, Arena& arena) {
                const auto values = arena.allocate_span<Vector>(type.fields().size());
                for (size_t i = 0; i < values.size(); ++i) {
                  values[i] = arguments[2 * i + 1];
                }
                return tuple_vector(type, values, arguments.rows, arena);
              },
          .cheap = true};
}

Vector create_union(Type type, const Batch& arguments, Arena& arena) {
  const Vector& tags = arguments[0];
  const auto fields = arena.allocate_span<Vector>(arguments.columns.size());
  fields[0] = map_values(tags, type.fields()[0].type, arena, [&](int32_t tag) {
    if (tag < 0 || tag >= std::ssize(fields) - 1) {
      fail("create_union has no alternative with the tag {}", tag);
    }
    return tag;
  });
  for (size_t i = 1; i < fields.size(); ++i) {
    const Vector others =
        map_every_row<int32_t>(tags, arena, [i](int32_t tag) { return static_cast<size_t>(tag) != i - 1; });
    fields[i] = with_nulls(arguments[i], others.values<uint8_t>(), arena);
  }
  return with_nulls(tuple_vector(type, fields, arguments.rows, arena), tags.nulls, arena);
}

BoundFunction bind_create_union(const Call& call) {
  check_counts(call, 2, INT8_MAX);
  if (!is_integral(call.arguments[0].type)) {
    refuse_arguments(call, "an integer tag, and then the alternatives");
  }
  const std::vector<Type> types = argument_types(call);
  const Type type = Type::tagged_union({types.begin() + 1, types.end()});
  return {.result = {.type = type}, .kernel = std::bind_front(create_union, type), .parameters = {Kind::int32}};
}

/// The type with each union in it turned into a struct of its alternatives.
Type extracted_type(Type type) {
  if (type.is_ranged()) {
    return type == Kind::map ? Type::map(extracted_type(type.map_value()), type.map_key())
                             : Type::array(extracted_type(type.element()));
  }
  const bool is_union = type == Meaning::tagged_union;
  std::vector<Field> fields;
  for (const Field& field : type.fields().subspan(is_union)) {
    fields.push_back({is_union ? fmt::format("tag_{}", fields.size()) : field.name, extracted_type(field.type)});
  }
  return type.is_nested() ? Type::tuple(std::move(fields)) : type;
}

Vector extract_unions(Vector values, Type type, Arena& arena) {
  const auto children = arena.allocate_span<Vector>(type.fields().size());
  for (size_t i = 0; i < children.size(); ++i) {
    children[i] =
        extract_unions(values.children[i + (values.type == Meaning::tagged_union)], type.fields()[i].type, arena);
  }
  values.children = children.data();
  return retyped(values, type);
}

BoundFunction bind_extract_union(const Call& call) {
  check_counts(call, 1, 2);
  const Type given = call.arguments[0].type;
  if (const Type type = extracted_type(given); call.arguments.size() == 1 && type != given) {
    return {.result = {.type = type}, .kernel = [type](const Batch& arguments, Arena& arena) {
              return extract_unions(arguments[0], type, arena);
            }};
  }
  const int64_t tag = constant_integer(call.arguments.back()).value_or(-1);
  if (given != Meaning::tagged_union || tag < 0 || tag >= std::ssize(given.fields()) - 1) {
    refuse_arguments(call, "a value that holds unions, or a union and one of its tags as a constant");
  }
  return {.result = {.type = given.fields()[tag + 1].type},
          .kernel = [tag](const Batch& arguments, Arena&) { return arguments[0].fields()[tag + 1]; },
          .cheap = true};
}

}  // namespace

void register_constructors(FunctionRegistry& registry) {
  registry.add({.hive = "array",
                .usage = "value, ...",
                .summary = "An array of the values, in their common type.",
                .example = "1, 2.5D",
                .gives = "[1.0,2.5]"},
               {{.bind = bind_array}});
  registry.add({.hive = "map",
                .usage = "key, value, ...",
                .summary = "A map of the keys and values. A key that is repeated takes its last value.",
                .example = "'a', 1, 'b', 2",
                .gives = R"({"a":1,"b":2})"},
               {{.bind = bind_map}});
  registry.add({.hive = "struct",
                .usage = "value, ...",
                .summary = "A struct of the values, whose fields are named `col1`, `col2` and so on.",
                .example = "1, 'a'",
                .gives = R"({"col1":1,"col2":"a"})"},
               {{.bind = bind_struct}});
  registry.add({.hive = "named_struct",
                .usage = "name, value, ...",
                .summary = "A struct of the values, with these names for its fields.",
                .example = "'legs', 4",
                .gives = R"({"legs":4})"},
               {{.bind = bind_named_struct}});
  registry.add({.hive = "create_union",
                .usage = "tag, value, ...",
                .summary = "A union that holds the value whose position, from 0, is `tag`.",
                .example = "1, 7, 'a'",
                .gives = R"({1:"a"})"},
               {{.bind = bind_create_union}});
  registry.add(
      {.hive = "extract_union",
       .usage = "value[, tag]",
       .summary = "The value with each union in it as a struct of `tag_0`, `tag_1` and so on. With a tag, that "
                  "alternative of a union, or NULL.",
       .example = "create_union(1, 7, 'a'), 1",
       .gives = "a"},
      {{.bind = bind_extract_union}});
}

}  // namespace trotter::hive
