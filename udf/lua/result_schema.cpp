#include "udf/lua/result_schema.hpp"

#include <optional>

#include "runtime/schema_text.hpp"
#include "runtime/text/script_text.hpp"
#include "udf/hive/types.hpp"
#include "udf/lua/columns.hpp"

namespace trotter::lua {
namespace {

/// `type` with each part that does not nest replaced.
Type with_leaves(Type type, Type (*replace)(Type), bool makes_arrays) {
  if (!type.is_nested()) {
    return replace(type);
  }
  std::vector<Field> fields;
  for (const Field& field : type.fields()) {
    fields.push_back({field.name, with_leaves(field.type, replace, makes_arrays)});
  }
  switch (type.kind()) {
    case Kind::tuple: return Type::tuple(std::move(fields));
    case Kind::map: return Type::map(fields[0].type.fields()[1].type, type.map_key());
    case Kind::list: return makes_arrays ? Type::array(fields[0].type) : Type::list(fields[0].type, fields[0].name);
    default:
      if (makes_arrays) {
        fail("in HiveQL, a tuple or bag must declare its fields");
      }
      return Type::open_tuple(fields[0].type);
  }
}

/// Lua may put a value of any type in a bytearray.
Type pig_type(Type declared) {
  return with_leaves(declared, [](Type leaf) { return leaf.is_untyped() ? Type{Kind::dynamic} : leaf; }, false);
}

Type hive_leaf(Type leaf) {
  switch (leaf.kind()) {
    case Kind::datetime: return Type::of(Meaning::timestamp);
    case Kind::big_integer: return hive::decimal_type(hive::max_precision, 0);
    case Kind::big_decimal: return hive::decimal_type(hive::max_precision, 18);
    case Kind::bytes: return Type::of(Meaning::binary);
    default: return leaf;
  }
}

/// The name, which may be empty, and the type of `name: type`.
std::pair<std::string, std::string_view> split_name(std::string_view schema) {
  schema = script_text::trim_blanks(schema);
  const size_t length = script_text::word_length(schema);
  const std::string_view rest = script_text::trim_blanks(schema.substr(length));
  if (length > 0 && rest.starts_with(':')) {
    return {std::string{schema.substr(0, length)}, script_text::trim_blanks(rest.substr(1))};
  }
  return {"", schema};
}

std::optional<Field> as_an_argument(std::string_view schema, std::span<const Field> arguments) {
  const auto [name, type] = split_name(schema);
  for (const Field& argument : arguments) {
    if (type == type_text(argument.type)) {
      return Field{name, argument.type};
    }
  }
  return std::nullopt;
}

Field read_result(std::string_view schema) {
  SchemaReader reader{schema};
  const std::vector<SchemaReader::Entry> entries = reader.read_fields();
  reader.expect_end();
  if (entries.size() > 1) {
    return {.type = Type::tuple(parse_schema(schema))};
  }
  if (!entries[0].has_type) {
    fail("{} is not one of Pig's types", quote(entries[0].field.name));
  }
  return {split_name(schema).first, entries[0].field.type};
}

}  // namespace

Field pig_result(std::string_view schema, std::span<const Field> arguments) {
  Field result = *as_an_argument(schema, arguments).or_else([&] { return std::optional{read_result(schema)}; });
  return {std::move(result.name), pig_type(result.type)};
}

Field hive_result(std::string_view schema, std::span<const Field> arguments) {
  if (const auto result = as_an_argument(schema, arguments)) {
    return *result;
  }
  const auto [name, type] = split_name(schema);
  try {
    return {name, hive::parse_type(type)};
  } catch (const Error&) {
    const Field result = read_result(schema);
    return {result.name, with_leaves(result.type, hive_leaf, true)};
  }
}

Type loaded_row(std::string_view schema) {
  return pig_type(Type::tuple(parse_schema(schema)));
}

}  // namespace trotter::lua
