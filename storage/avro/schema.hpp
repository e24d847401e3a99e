#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/environment.hpp"
#include "runtime/type.hpp"

namespace trotter::avro {

/// The numbers are in the order in which they widen.
enum class Form : uint8_t {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  bytes,
  string,
  fixed,
  enumeration,
  record,
  array,
  map,
  choice,  ///< a union
};

constexpr bool is_number(Form form) {
  return form >= Form::int32 && form <= Form::float64;
}
constexpr bool is_nested(Form form) {
  return form >= Form::record;
}
/// The word for it in a schema: `long`, `enum`.
std::string_view form_name(Form form);
/// What its values are when nothing interprets them. Requires a form that does not nest.
Kind plain_kind(Form form);
/// The form for values of a kind, if one that does not nest holds them exactly.
std::optional<Form> plain_form(Kind kind);

struct Schema;

/// A value in Avro's binary form.
struct StoredValue {
  const Schema* schema;
  std::string bytes;
};

struct RecordField {
  std::string name;
  const Schema* schema = nullptr;
  std::vector<std::string> aliases;
  std::string doc;
  /// Empty if there is none.
  std::string default_json;
  /// Nothing if the default is missing, or does not fit the schema.
  std::optional<StoredValue> stored_default;
};

/// One type. Those of a document point to each other, and a record may lead back to itself.
struct Schema {
  Form form = Form::null;
  /// Of a record, enum or fixed, with its namespace.
  std::string name;
  std::vector<RecordField> fields;
  /// A union's branches, or the one type of an array's items or a map's values.
  std::vector<const Schema*> members;
  std::vector<std::string> symbols;
  /// What stands for a symbol that an enum lacks.
  std::string default_symbol;
  /// Of a fixed, in bytes.
  size_t size = 0;
  std::string logical_type;
  /// Of a decimal. For CHAR and VARCHAR, `precision` is the length.
  int precision = 0;
  int scale = 0;

  [[nodiscard]] const Schema& item() const { return *members[0]; }
  /// Its name without the namespace, or else that of its form.
  [[nodiscard]] std::string_view short_name() const;
  /// Of a union: the branch that is null.
  [[nodiscard]] std::optional<size_t> null_branch() const;
  /// A union's branches other than null. Any other type is its own only alternative.
  [[nodiscard]] std::vector<const Schema*> alternatives() const;
  /// Its alternative, if it has only one, or else itself.
  [[nodiscard]] const Schema& without_null() const;
};

struct SchemaDocument {
  /// With no comments or blanks, as a file's header holds it.
  std::string json;
  std::deque<Schema> types;
  const Schema* root = nullptr;
};
using SchemaPtr = std::shared_ptr<const SchemaDocument>;

/// Throws Error, which says that `source` is not a valid schema, and why.
SchemaPtr parse_schema(std::string_view json, std::string_view source);
/// The schema in a file, whose path is as a script wrote it.
SchemaPtr read_schema_file(std::string_view path, const Environment& environment);
/// The members of a JSON object. A string gives its contents, and any other value its JSON. Throws Error.
std::vector<std::pair<std::string, std::string>> json_members(std::string_view json, std::string_view source);

// These write schemas as JSON.

std::string json_string(std::string_view text);
/// A type that stands alone, with the named types that it uses. Those in `defined` are only named, and it adds to them.
std::string schema_json(const Schema& schema, std::vector<std::string>& defined);
std::string nullable_json(std::string_view type);
/// An array or map.
std::string collection_json(Form form, std::string_view item);
/// Throws Error if Avro does not allow the name. `more` is any other members, each after a comma.
std::string field_json(std::string_view name, std::string_view type, std::string_view more = "");
std::string record_json(std::string_view name, std::span<const std::string> fields);

}  // namespace trotter::avro
