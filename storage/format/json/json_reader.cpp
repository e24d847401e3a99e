#include "storage/format/json/json_reader.hpp"

#include <simdjson.h>
#include <strings.h>

#include <algorithm>

#include "runtime/text/stray_bytes.hpp"
#include "runtime/text/utf8.hpp"
#include "storage/format/json/flat_reader.hpp"
#include "storage/format/rows/parts.hpp"
#include "udf/core/map_keys.hpp"

namespace trotter {
namespace {

namespace json = simdjson::ondemand;

/// What to look for in one place of a document.
struct Shape {
  Shape(Type type, std::string_view label)
      : kind{type.kind()}, is_array{type == Meaning::array}, name{label}, name_size{label.size()} {
    name.append(32, '\0');
    if (kind == Kind::map) {
      members.emplace_back(type.map_value(), "");
      return;
    }
    const std::vector<std::string> labels = field_labels(type.fields());
    for (size_t i = 0; i < labels.size(); ++i) {
      members.emplace_back(type.fields()[i].type, labels[i]);
    }
    wanted_members = members.size();
  }

  [[nodiscard]] bool is_named(std::string_view key, bool any_case) const {
    return equal_padded(key, {name.data(), name_size}) ||
           (any_case && key.size() == name_size && ::strncasecmp(key.data(), name.data(), name_size) == 0);
  }

  Kind kind;
  /// Its elements are not a bag's tuples.
  bool is_array;
  /// Padded.
  std::string name;
  size_t name_size;
  std::vector<Shape> members;
  size_t wanted_members = 0;
  bool wanted = true;
};

Vector with_distinct_keys(Vector vector, Arena& arena) {
  const auto children = arena.allocate_span<Vector>(vector.type.fields().size());
  for (size_t i = 0; i < children.size(); ++i) {
    children[i] = with_distinct_keys(vector.children[i], arena);
  }
  vector.children = children.data();
  return vector.type == Kind::map ? drop_repeated_keys(vector, arena) : vector;
}

/// Adds the values of a batch's lines to builders. Each `read` adds one row, whatever the JSON holds.
class ValueReader {
 public:
  ValueReader(JsonRules rules, Arena& arena) : rules_{rules}, arena_{arena} {}

  /// Whether an escape has given a value that is not ASCII.
  [[nodiscard]] bool made_unicode() const { return made_unicode_; }

  /// Fills the wanted children of `row` from the object that is `line`, and leaves the row open. Gives false if a value
  /// was malformed, or nested otherwise than the schema says.
  bool read_line(json::parser& parser, std::string_view line, const Shape& shape, VectorBuilder& row) {
    json::document document;
    json::object object;
    const auto open = [&](std::string_view text) {
      const auto error = parser.iterate(text.data(), text.size(), text.size() + block_padding).get(document);
      return error ? error : document.get_object().get(object);
    };
    broken_ = false;
    const simdjson::error_code error = open(*line.end() == '\n' || *line.end() == '\r' ? line : ended_copy(line, ""));
    fault_ = error != simdjson::SUCCESS;
    if (fault_ && open(closed(line, error))) [[unlikely]] {
      fill_with_nulls(shape, row);
      return false;
    }
    line_has_escape_ = line.contains('\\');
    read_members(object, shape, row);
    return !fault_;
  }

 private:
  /// A copy of `text` and `ending`, which a newline follows. Where brackets do not balance, simdjson looks at the byte
  /// after the text, and must not find a comma there.
  std::string_view ended_copy(std::string_view text, std::string_view ending) {
    char* const copy = arena_.allocate(text.size() + ending.size() + 1);
    char* const end = std::ranges::copy(ending, copy_padded(copy, text)).out;
    *end = '\n';
    return {copy, end};
  }

  /// Pig keeps the fields that it read before a line was cut short, and ignores what follows the object. simdjson will
  /// start on such a line only if it ends in a brace.
  std::string_view closed(std::string_view line, simdjson::error_code error) {
    return ended_copy(line.substr(0, error == simdjson::UNCLOSED_STRING ? line.rfind('"') : line.size()), "}");
  }

  /// Fills the wanted children of `tuple`, and leaves its row open.
  [[gnu::always_inline]] void read_members(json::object& object, const Shape& shape, VectorBuilder& tuple) {
    const size_t row = tuple.size();
    const std::span<const Shape> members = shape.members;
    size_t missing = shape.wanted_members;
    bool any_key = false;
    bool any_name = false;
    // Keys mostly come in the schema's order, so the search starts after the last one found.
    size_t next = 0;
    for (auto entry : object) {
      if (!succeeded(entry.error())) {
        break;
      }
      json::field& field = entry.value_unsafe();
      const std::string_view key = key_of(field);
      any_key = true;
      size_t tried = 0;
      for (; tried < members.size() && !members[next].is_named(key, rules_.any_case); ++tried) {
        next = next + 1 == members.size() ? 0 : next + 1;
      }
      if (tried == members.size()) {
        continue;
      }
      any_name = true;
      if (members[next].wanted && tuple.child(next).size() == row) {
        read(field.value(), members[next], tuple.child(next));
        --missing;
      }
      if (missing == 0 || broken_) {
        break;
      }
      next = next + 1 == members.size() ? 0 : next + 1;
    }
    if (any_key && !any_name && !broken_ && rules_.by_position) [[unlikely]] {
      read_by_position(object, shape, tuple);
    }
    if (missing > 0) {
      fill_with_nulls(shape, tuple);
    }
  }

  static void fill_with_nulls(const Shape& shape, VectorBuilder& tuple) {
    for (size_t i = 0; i < shape.members.size(); ++i) {
      if (shape.members[i].wanted && tuple.child(i).size() == tuple.size()) {
        tuple.child(i).append_null();
      }
    }
  }

  bool succeeded(simdjson::error_code error) {
    if (error) [[unlikely]] {
      broken_ = fault_ = true;
    }
    return !error;
  }

  [[nodiscard]] bool has_escape(std::string_view text) const { return line_has_escape_ && text.contains('\\'); }

  [[gnu::always_inline]] std::string_view key_of(json::field& field) {
    std::string_view key = field.escaped_key();
    if (has_escape(key)) [[unlikely]] {
      key = succeeded(field.unescaped_key(true).get(key)) ? arena_.copy(key) : std::string_view{};
    }
    return key;
  }

  [[gnu::noinline]] void read_by_position(json::object& object, const Shape& shape, VectorBuilder& tuple) {
    if (!succeeded(object.reset().error())) {
      return;
    }
    size_t position = 0;
    for (auto entry : object) {
      if (!succeeded(entry.error()) || position == shape.members.size()) {
        break;
      }
      if (shape.members[position].wanted) {
        read(entry.value_unsafe().value(), shape.members[position], tuple.child(position));
      }
      if (broken_) {
        break;
      }
      ++position;
    }
  }

  [[gnu::always_inline]] void read(json::value& value, const Shape& shape, VectorBuilder& out) {
    if (shape.kind < Kind::tuple) {
      read_text(value, out);
    } else {
      read_nested(value, shape, out);
    }
  }

  /// A string's contents, or any other value's JSON.
  [[gnu::always_inline]] void read_text(json::value& value, VectorBuilder& out) {
    std::string_view text = value.raw_json_token();
    while (text.size() > 1 && static_cast<uint8_t>(text.back()) <= ' ') {
      text.remove_suffix(1);
    }
    const char first = *text.data();
    if (first == '"' && !has_escape(text)) {
      out.append(std::string_view{text.data() + 1, text.size() - 2});
    } else if ((first >= '0' && first <= '9') || first == '-' || text == "true" || text == "false") {
      out.append(text);
    } else {
      read_rare_text(value, text, out);
    }
  }

  [[gnu::noinline]] void read_rare_text(json::value& value, std::string_view token, VectorBuilder& out) {
    std::string_view text;
    if (token.starts_with('"') && succeeded(value.get_string(true).get(text))) {
      made_unicode_ |= !utf8::is_ascii(text);
      out.append_copy(text);
    } else if ((token == "{" || token == "[") && succeeded(value.raw_json().get(text))) {
      out.append(text.substr(0, text.find_last_of("}]") + 1));
    } else if (token == "NaN" || token == "Infinity") {
      out.append(token);
    } else {
      fault_ |= token != "null";
      out.append_null();
    }
  }

  [[gnu::noinline]] void read_nested(json::value& value, const Shape& shape, VectorBuilder& out) {
    const std::string_view token = value.raw_json_token();
    json::object object;
    json::array array;
    if (token.starts_with('{') && shape.kind != Kind::list && succeeded(value.get(object))) {
      if (shape.kind == Kind::tuple) {
        read_members(object, shape, out);
      } else {
        read_entries(object, shape, out.child());
      }
    } else if (token.starts_with('[') && shape.kind != Kind::map && succeeded(value.get(array))) {
      read_elements(array, shape, out);
    } else {
      fault_ |= !token.starts_with("null");
      out.append_null();
      return;
    }
    out.end_row();
  }

  /// For a map, or a tuple with no schema.
  void read_entries(json::object& object, const Shape& shape, VectorBuilder& elements) {
    for (auto entry : object) {
      if (!succeeded(entry.error())) {
        break;
      }
      json::field& field = entry.value_unsafe();
      if (shape.kind == Kind::map) {
        elements.child(0).append(key_of(field));
        read(field.value(), shape.members[0], elements.child(1));
        elements.end_row();
      } else {
        read_text(field.value(), elements);
      }
      if (broken_) {
        break;
      }
    }
  }

  /// An array is a bag's tuples, or a tuple's fields.
  void read_elements(json::array& array, const Shape& shape, VectorBuilder& out) {
    size_t position = 0;
    for (auto element : array) {
      if (!succeeded(element.error())) {
        break;
      }
      json::value& value = element.value_unsafe();
      if (shape.kind == Kind::list && !shape.is_array) {
        read_bag_tuple(value, shape.members[0], out.child());
      } else if (position < shape.members.size()) {
        read(value, shape.members[position], out.child(position));
        position += shape.kind == Kind::tuple;
      }
      if (broken_) {
        break;
      }
    }
    if (shape.kind == Kind::tuple) {
      fill_with_nulls(shape, out);
    }
  }

  /// An element that is not the tuple itself is the tuple's first field, as in `[1, 2]`.
  void read_bag_tuple(json::value& value, const Shape& shape, VectorBuilder& tuples) {
    const char first = *value.raw_json_token().data();
    if (first == '{' || (first == '[' && shape.members[0].kind != Kind::list)) {
      read_nested(value, shape, tuples);
      return;
    }
    read(value, shape.members[0], tuples.child());
    if (shape.kind == Kind::tuple) {
      fill_with_nulls(shape, tuples);
    }
    tuples.end_row();
  }

  JsonRules rules_;
  Arena& arena_;
  bool made_unicode_ = false;
  bool line_has_escape_ = false;
  /// Whether the line can be read no further.
  bool broken_ = false;
  bool fault_ = false;
};

}  // namespace

Type json_text_type(Type type) {
  switch (type.kind()) {
    case Kind::tuple: {
      std::vector<Field> fields;
      for (const Field& field : type.fields()) {
        fields.emplace_back(field.name, json_text_type(field.type));
      }
      return Type::tuple(std::move(fields));
    }
    case Kind::open_tuple: return Type::open_tuple(Kind::bytes);
    case Kind::list:
      return type == Meaning::array ? Type::array(json_text_type(type.element()))
                                    : Type::list(json_text_type(type.element()), type.fields()[0].name);
    case Kind::map: return Type::map(json_text_type(type.map_value()));
    case Kind::string: return Kind::string;
    default: return Kind::bytes;
  }
}

struct JsonReader::State {
  Type row;
  JsonRules rules;
  Shape shape;
  std::optional<FlatJsonReader> flat;
  json::parser parser;
};

JsonReader::JsonReader(Type row, std::span<const size_t> wanted, JsonRules rules)
    : state_{std::make_unique<State>(row, rules, Shape{row, ""})} {
  Shape& shape = state_->shape;
  std::vector<size_t> distinct;
  for (size_t i = 0; i < shape.members.size(); ++i) {
    shape.members[i].wanted = std::ranges::contains(wanted, i);
    if (shape.members[i].wanted) {
      distinct.push_back(i);
    }
  }
  shape.wanted_members = distinct.size();
  if (std::ranges::none_of(distinct, [&](size_t i) { return row.fields()[i].type.is_nested(); })) {
    state_->flat.emplace(field_labels(row.fields()), std::move(distinct), rules.any_case);
  }
}

JsonReader::~JsonReader() = default;

std::span<const Vector> JsonReader::read(const Vector& lines, const std::function<void(size_t)>& on_fault,
                                         Arena& arena) {
  auto& [row, rules, shape, flat, parser] = *state_;
  VectorBuilder rows{row, arena, lines.size};
  ValueReader reader{rules, arena};
  for (size_t i = 0; i < lines.size; ++i) {
    const std::string_view line = lines.text(i);
    const std::string_view text = lines.ascii || simdjson::validate_utf8(line) ? line : read_utf8(line, arena);
    if (!(flat && flat->read(text, rows)) && !reader.read_line(parser, text, shape, rows)) {
      on_fault(i);
    }
    rows.end_row();
  }
  const auto columns = arena.allocate_span<Vector>(shape.members.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i] = with_distinct_keys(rows.child(i).finish(), arena);
    columns[i].ascii = lines.ascii && !reader.made_unicode() && columns[i].type.is_textual();
  }
  return columns;
}

}  // namespace trotter
