#include <simdjson.h>

#include <algorithm>
#include <map>
#include <set>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/text/utf8.hpp"
#include "storage/avro/binary.hpp"
#include "storage/avro/schema.hpp"
#include "storage/fs/files.hpp"
#include "storage/fs/paths.hpp"

namespace trotter::avro {
namespace {

using Json = simdjson::dom::element;
using JsonArray = simdjson::dom::array;

/// Java's parser allows comments and a byte order mark, so schema files have them.
simdjson::padded_string plain_json(std::string_view text) {
  std::string json;
  bool in_string = false;
  text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  while (!text.empty()) {
    size_t size = in_string && text[0] == '\\' ? 2 : 1;
    if (!in_string && (text.starts_with("//") || text.starts_with("/*"))) {
      size = text[1] == '/' ? text.find_first_of("\r\n") : std::min(text.find("*/", 2), text.size()) + 2;
      json += ' ';
    } else {
      in_string ^= text[0] == '"';
      json += text.substr(0, size);
    }
    text.remove_prefix(std::min(size, text.size()));
  }
  return json;
}

Json parse_json(std::string_view text, simdjson::dom::parser& parser) {
  Json json;
  if (const simdjson::padded_string plain = plain_json(text); parser.parse(plain).get(json) != simdjson::SUCCESS) {
    reject(utf8::is_valid(plain) ? "it is not valid JSON" : "it is not saved as UTF-8");
  }
  return json;
}

template <class T>
std::optional<T> as(simdjson::simdjson_result<Json> json) {
  T value{};
  return json.get(value) == simdjson::SUCCESS ? std::optional{value} : std::nullopt;
}

template <class T>
std::optional<T> as(Json json) {
  return as<T>(simdjson::simdjson_result<Json>{Json{json}});
}

template <class T>
T require(Json object, std::string_view key) {
  const std::optional<T> value = as<T>(object[key]);
  if (!value) {
    reject(fmt::format("{} has no valid '{}'", quote(simdjson::minify(object)), key));
  }
  return *value;
}

Json require_any(Json object, std::string_view key) {
  Json value;
  if (object[key].get(value) != simdjson::SUCCESS) {
    reject(fmt::format("{} has no '{}'", quote(simdjson::minify(object)), key));
  }
  return value;
}

std::string text_of(Json object, std::string_view key) {
  return std::string{as<std::string_view>(object[key]).value_or("")};
}

/// Some writers put these numbers in quotes.
int small_number(Json object, std::string_view key) {
  const int64_t number = as<int64_t>(object[key]).value_or(parse_java<int32_t>(text_of(object, key)).value_or(0));
  return static_cast<int>(std::clamp<int64_t>(number, -1, INT32_MAX));
}

std::vector<std::string> texts_of(JsonArray list) {
  std::vector<std::string> texts;
  for (const Json item : list) {
    const auto text = as<std::string_view>(item);
    if (!text) {
      reject(fmt::format("{} is not a name", quote(simdjson::minify(item))));
    }
    texts.emplace_back(*text);
  }
  return texts;
}

bool append_default(const Schema& schema, Json value, ByteBuffer& out);

/// In a default for bytes, each character stands for one byte.
bool append_text_default(const Schema& schema, std::string_view text, ByteBuffer& out) {
  if (schema.form == Form::enumeration) {
    const auto symbol = std::ranges::find(schema.symbols, text);
    append_long(symbol - schema.symbols.begin(), out);
    return symbol != schema.symbols.end();
  }
  std::string bytes;
  while (schema.form != Form::string && !text.empty()) {
    bytes += static_cast<char>(utf8::take_character(text));
  }
  bytes += text;
  schema.form == Form::fixed ? out.append(bytes) : append_bytes(bytes, out);
  return schema.form != Form::fixed || bytes.size() == schema.size;
}

bool append_record_default(const Schema& record, Json value, ByteBuffer& out) {
  return value.is_object() && std::ranges::all_of(record.fields, [&](const RecordField& field) {
           if (Json given; value[field.name].get(given) == simdjson::SUCCESS) {
             return append_default(*field.schema, given, out);
           }
           if (field.stored_default) {
             out.append(field.stored_default->bytes);
           }
           return field.stored_default.has_value();
         });
}

bool append_collection_default(const Schema& schema, Json value, ByteBuffer& out) {
  bool fits = schema.form == Form::map ? value.is_object() : value.is_array();
  if (fits && schema.form == Form::map) {
    for (const auto [key, item] : simdjson::dom::object{value}) {
      append_long(1, out);
      append_bytes(key, out);
      fits &= append_default(schema.item(), item, out);
    }
  } else if (fits) {
    for (const Json item : JsonArray{value}) {
      append_long(1, out);
      fits &= append_default(schema.item(), item, out);
    }
  }
  append_long(0, out);
  return fits;
}

/// Gives false, having appended anything, if the value does not fit.
bool append_default(const Schema& schema, Json value, ByteBuffer& out) {
  const std::optional<std::string_view> text = as<std::string_view>(value);
  const std::optional<double> real = text ? parse_java<double>(*text) : as<double>(value);
  const int64_t whole = as<int64_t>(value).value_or(0);
  switch (schema.form) {
    case Form::null: return value.is_null();
    case Form::boolean: out.append_raw(as<bool>(value).value_or(false)); return value.is_bool();
    case Form::int32:
    case Form::int64:
      append_long(whole, out);
      return value.is_int64() && (schema.form == Form::int64 || std::in_range<int32_t>(whole));
    case Form::float32: out.append_raw(static_cast<float>(real.value_or(0))); return real.has_value();
    case Form::float64: out.append_raw(real.value_or(0)); return real.has_value();
    case Form::record: return append_record_default(schema, value, out);
    case Form::array:
    case Form::map: return append_collection_default(schema, value, out);
    case Form::choice:
      return std::ranges::any_of(schema.members, [&, start = out.size()](const Schema* const& branch) {
        out.truncate(start);
        append_long(&branch - schema.members.data(), out);
        return append_default(*branch, value, out);
      });
    default: return text && append_text_default(schema, *text, out);
  }
}

class SchemaParser {
 public:
  explicit SchemaParser(SchemaDocument& document) : document_{document} {}

  void parse_root(Json json) {
    document_.root = parse(json, "");
    document_.json = simdjson::minify(json);
    ByteBuffer stored;
    for (const auto& [field, value] : defaults_) {
      stored.clear();
      if (append_default(*field->schema, value, stored)) {
        field->stored_default = {field->schema, std::string{stored.view()}};
      }
    }
  }

 private:
  /// Names let a short schema stand for a huge one, and each use of a type gets its own columns.
  static constexpr size_t most_types = 200'000;

  struct Named {
    const Schema* schema;
    /// How many types it has when every name is spelt out.
    size_t types = 1;
  };

  void count(size_t types) {
    if ((types_ += types) > most_types) {
      reject(fmt::format("it has more than {} types", most_types));
    }
  }

  const Schema* parse(Json json, std::string_view space) {
    count(1);
    if (const auto branches = as<JsonArray>(json)) {
      return parse_union(*branches, space);
    }
    const Json type = json.is_object() ? require_any(json, "type") : json;
    const std::optional<std::string_view> word = as<std::string_view>(type);
    if (!word) {
      reject(fmt::format("{} is not the name of a type", quote(simdjson::minify(type))));
    }
    const Form last = json.is_object() ? Form::map : Form::string;
    for (uint8_t code = 0; code <= std::to_underlying(last); ++code) {
      if (const auto form = static_cast<Form>(code); form_name(form) == (word == "error" ? "record" : *word)) {
        return parse_form(form, json, space);
      }
    }
    auto named = named_.find(full_name(*word, space));
    if (named == named_.end() && (named = named_.find(std::string{*word})) == named_.end()) {
      reject(fmt::format("there is no type {}", quote(*word)));
    }
    count(named->second.types);
    return named->second.schema;
  }

  static std::string full_name(std::string_view name, std::string_view space) {
    return name.contains('.') || space.empty() ? std::string{name} : fmt::format("{}.{}", space, name);
  }

  const Schema* parse_union(JsonArray branches, std::string_view space) {
    Schema& schema = document_.types.emplace_back(Form::choice);
    std::set<std::pair<Form, std::string_view>> seen;
    for (const Json json : branches) {
      const Schema* branch = schema.members.emplace_back(parse(json, space));
      if (branch->form == Form::choice) {
        reject("a union holds another");
      }
      if (!seen.emplace(branch->form, branch->name).second) {
        reject(fmt::format("a union has {} twice", quote(branch->short_name())));
      }
    }
    if (schema.members.empty()) {
      reject("a union is empty");
    }
    return &schema;
  }

  const Schema* parse_form(Form form, Json json, std::string_view space) {
    Schema& schema = document_.types.emplace_back(form);
    schema.logical_type = text_of(json, "logicalType");
    schema.precision = small_number(json, form == Form::string ? "maxLength" : "precision");
    schema.scale = small_number(json, "scale");
    if (form == Form::array || form == Form::map) {
      schema.members = {parse(require_any(json, form == Form::map ? "values" : "items"), space)};
    } else if (form >= Form::fixed) {
      parse_named(schema, json, as<std::string_view>(json["namespace"]).value_or(space));
    }
    return &schema;
  }

  void parse_named(Schema& schema, Json json, std::string_view space) {
    schema.name = full_name(require<std::string_view>(json, "name"), space);
    const auto [named, is_new] = named_.emplace(schema.name, Named{&schema});
    if (!is_new) {
      reject(fmt::format("the type {} is defined twice", quote(schema.name)));
    }
    if (schema.form == Form::fixed) {
      schema.size = require<uint64_t>(json, "size");
    } else if (schema.form == Form::enumeration) {
      schema.symbols = texts_of(require<JsonArray>(json, "symbols"));
      schema.default_symbol = text_of(json, "default");
    } else {
      const size_t before = types_;
      parse_fields(schema, require<JsonArray>(json, "fields"));
      named->second.types += types_ - before;
    }
  }

  void parse_fields(Schema& record, JsonArray fields) {
    const size_t dot = record.name.rfind('.');
    const std::string space = record.name.substr(0, dot == std::string::npos ? 0 : dot);
    std::set<std::string> names;
    // `defaults_` points to the fields.
    record.fields.reserve(std::min(fields.size(), most_types) + 1);
    for (const Json json : fields) {
      RecordField& field = record.fields.emplace_back(std::string{require<std::string_view>(json, "name")});
      if (!names.insert(field.name).second) {
        reject(fmt::format("the record {} has two fields named {}", quote(record.name), quote(field.name)));
      }
      field.schema = parse(require_any(json, "type"), space);
      field.doc = text_of(json, "doc");
      if (const auto aliases = as<JsonArray>(json["aliases"])) {
        field.aliases = texts_of(*aliases);
      }
      if (Json value; json["default"].get(value) == simdjson::SUCCESS) {
        field.default_json = simdjson::minify(value);
        defaults_.emplace_back(&field, value);
      }
    }
  }

  SchemaDocument& document_;
  std::map<std::string, Named> named_;
  std::vector<std::pair<RecordField*, Json>> defaults_;
  size_t types_ = 0;
};

}  // namespace

SchemaPtr parse_schema(std::string_view json, std::string_view source) {
  auto document = std::make_shared<SchemaDocument>();
  try {
    simdjson::dom::parser parser;
    SchemaParser{*document}.parse_root(parse_json(json, parser));
  } catch (const Malformed& fault) {
    fail("{} is not a valid Avro schema: {}", source, fault.cause);
  }
  return document;
}

SchemaPtr read_schema_file(std::string_view path, const Environment& environment) {
  const std::string resolved = resolve_path(path, environment);
  return parse_schema(read_file(*environment.files, resolved), quote(resolved));
}

std::vector<std::pair<std::string, std::string>> json_members(std::string_view json, std::string_view source) {
  simdjson::dom::parser parser;
  const auto object = as<simdjson::dom::object>(parser.parse(plain_json(json)));
  if (!object) {
    fail("{} is not a JSON object: {}", source, quote(json));
  }
  std::vector<std::pair<std::string, std::string>> members;
  for (const auto [key, value] : *object) {
    const std::optional<std::string_view> text = as<std::string_view>(value);
    members.emplace_back(key, text ? std::string{*text} : simdjson::minify(value));
  }
  return members;
}

}  // namespace trotter::avro
