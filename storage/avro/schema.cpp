#include "storage/avro/schema.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/error.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::avro {
namespace {

constexpr std::string_view form_names[] = {"null",   "boolean", "int",  "long",   "float", "double", "bytes",
                                           "string", "fixed",   "enum", "record", "array", "map",    "union"};

std::string checked_name(std::string_view name, std::string_view also_allowed = "") {
  const auto is_allowed = [&](char byte) {
    return std::isalnum(static_cast<uint8_t>(byte)) || byte == '_' || also_allowed.contains(byte);
  };
  if (name.empty() || std::isdigit(static_cast<uint8_t>(name[0])) || !std::ranges::all_of(name, is_allowed)) {
    throw Error{{.message = fmt::format("Avro does not allow the name {}", quote(name)),
                 .hint = "rename it, using only letters, digits and underscores"}};
  }
  return json_string(name);
}

}  // namespace

std::string_view form_name(Form form) {
  return form_names[std::to_underlying(form)];
}

Kind plain_kind(Form form) {
  switch (form) {
    case Form::boolean: return Kind::boolean;
    case Form::int32: return Kind::int32;
    case Form::int64: return Kind::int64;
    case Form::float32: return Kind::float32;
    case Form::float64: return Kind::float64;
    case Form::string:
    case Form::enumeration: return Kind::string;
    default: return Kind::bytes;
  }
}

std::optional<Form> plain_form(Kind kind) {
  for (const Form form :
       {Form::boolean, Form::int32, Form::int64, Form::float32, Form::float64, Form::bytes, Form::string}) {
    if (plain_kind(form) == kind) {
      return form;
    }
  }
  return std::nullopt;
}

std::string_view Schema::short_name() const {
  return name.empty() ? form_name(form) : std::string_view{name}.substr(name.rfind('.') + 1);
}

std::optional<size_t> Schema::null_branch() const {
  const auto found = std::ranges::find(members, Form::null, &Schema::form);
  return form != Form::choice || found == members.end() ? std::nullopt : std::optional<size_t>{found - members.begin()};
}

std::vector<const Schema*> Schema::alternatives() const {
  if (form != Form::choice) {
    return {this};
  }
  std::vector<const Schema*> others = members;
  std::erase_if(others, [](const Schema* branch) { return branch->form == Form::null; });
  return others;
}

const Schema& Schema::without_null() const {
  if (form != Form::choice) {
    return *this;
  }
  return members.size() == 1 ? item() : members.size() == 2 && null_branch() ? *members[null_branch() == 0] : *this;
}

std::string json_string(std::string_view text) {
  ByteBuffer json;
  hive::append_json_string(text, json);
  return std::string{json.view()};
}

std::string schema_json(const Schema& schema, std::vector<std::string>& defined) {
  if (std::ranges::contains(defined, schema.name)) {
    return json_string(schema.name);
  }
  std::string head = fmt::format(R"("type":"{}")", form_name(schema.form));
  if (!schema.name.empty()) {
    defined.push_back(schema.name);
    head +=
        fmt::format(R"(,"name":{}{})", json_string(schema.name), schema.name.contains('.') ? "" : R"(,"namespace":"")");
  }
  if (!schema.logical_type.empty()) {
    head += fmt::format(R"(,"logicalType":{0},"precision":{1},"maxLength":{1},"scale":{2})",
                        json_string(schema.logical_type), schema.precision, schema.scale);
  }
  std::vector<std::string> parts;
  for (const Schema* member : schema.members) {
    parts.push_back(schema_json(*member, defined));
  }
  for (const RecordField& field : schema.fields) {
    parts.push_back(field_json(field.name, schema_json(*field.schema, defined),
                               field.default_json.empty() ? "" : R"(,"default":)" + field.default_json));
  }
  std::ranges::transform(schema.symbols, std::back_inserter(parts), json_string);
  const std::string listed = fmt::format("[{}]", fmt::join(parts, ","));
  switch (schema.form) {
    case Form::choice: return listed;
    case Form::array:
    case Form::map: return collection_json(schema.form, parts[0]);
    case Form::record: return fmt::format(R"({{{},"fields":{}}})", head, listed);
    case Form::enumeration: return fmt::format(R"({{{},"symbols":{}}})", head, listed);
    case Form::fixed: return fmt::format(R"({{{},"size":{}}})", head, schema.size);
    default: return fmt::format("{{{}}}", head);
  }
}

std::string nullable_json(std::string_view type) {
  return fmt::format(R"(["null",{}])", type);
}

std::string collection_json(Form form, std::string_view item) {
  return fmt::format(R"({{"type":"{}","{}":{}}})", form_name(form), form == Form::map ? "values" : "items", item);
}

std::string field_json(std::string_view name, std::string_view type, std::string_view more) {
  return fmt::format(R"({{"name":{},"type":{}{}}})", checked_name(name), type, more);
}

std::string record_json(std::string_view name, std::span<const std::string> fields) {
  return fmt::format(R"({{"type":"record","name":{},"fields":[{}]}})", checked_name(name, "."), fmt::join(fields, ","));
}

}  // namespace trotter::avro
