#include "runtime/schema_text.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "runtime/text/script_text.hpp"
#include "runtime/text/utf8.hpp"

namespace trotter {
namespace {

using namespace script_text;

constexpr size_t deepest_type = 100;

struct TypeName {
  std::string_view name;
  Kind kind;
};

constexpr std::array<TypeName, 13> type_names{{{"boolean", Kind::boolean},
                                               {"int", Kind::int32},
                                               {"long", Kind::int64},
                                               {"float", Kind::float32},
                                               {"double", Kind::float64},
                                               {"datetime", Kind::datetime},
                                               {"chararray", Kind::string},
                                               {"bytearray", Kind::bytes},
                                               {"biginteger", Kind::big_integer},
                                               {"bigdecimal", Kind::big_decimal},
                                               {"tuple", Kind::tuple},
                                               {"bag", Kind::list},
                                               {"map", Kind::map}}};

std::optional<Kind> kind_named(std::string_view word) {
  const auto* found = std::ranges::find(type_names, to_lower(word), &TypeName::name);
  return found == type_names.end() ? std::nullopt : std::optional{found->kind};
}

std::string suggest_type(std::string_view word) {
  const std::string lower = to_lower(word);
  if (lower == "string" || lower == "varchar" || lower == "text") {
    return "Pig's type for text is 'chararray'";
  }
  std::vector<std::string> names;
  for (const TypeName& type : type_names) {
    names.emplace_back(type.name);
  }
  return suggest_spelling(word, names);
}

std::string invent_name(Type type, std::span<const SchemaReader::Entry> earlier) {
  const std::string_view stem = invented_name_stem(type);
  const auto has_invented_name = [&](const SchemaReader::Entry& entry) {
    return entry.field.name.starts_with(stem) && !entry.written.starts_with(entry.field.name);
  };
  return fmt::format("{}{}", stem, std::ranges::count_if(earlier, has_invented_name));
}

std::vector<Field> fields_of(const std::vector<SchemaReader::Entry>& entries) {
  std::vector<Field> fields;
  for (const SchemaReader::Entry& entry : entries) {
    fields.push_back(entry.field);
  }
  return fields;
}

template <class Result>
Result read_whole(std::string_view text, Result (SchemaReader::*read)()) {
  SchemaReader reader{text};
  try {
    Result result = (reader.*read)();
    reader.expect_end();
    return result;
  } catch (const Error& error) {
    throw Error{Diagnostic{.message = fmt::format("in the schema {}: {}", quote(text), error.what()),
                           .hint = error.diagnostic().hint}};
  }
}

}  // namespace

std::string_view invented_name_stem(Type type) {
  return type.is_tuple() ? "tuple_" : type == Kind::list ? "bag_" : type == Kind::map ? "map_" : "val_";
}

std::vector<Field> parse_schema(std::string_view text) {
  return fields_of(read_whole(text, &SchemaReader::read_fields));
}

Type parse_type(std::string_view text) {
  return read_whole(text, &SchemaReader::read_bare_type);
}

std::vector<SchemaReader::Entry> SchemaReader::read_clause() {
  if (!take('(')) {
    return {read_field({})};
  }
  if (take(')')) {
    return {};
  }
  std::vector<Entry> entries = read_fields();
  expect(')', entries.back().has_type ? "',' or ')'" : "':', ',' or ')'");
  return entries;
}

std::vector<SchemaReader::Entry> SchemaReader::read_fields() {
  std::vector<Entry> entries;
  std::set<std::string> names;
  do {
    Entry entry = read_field(entries);
    if (!entry.field.name.empty() && !names.insert(entry.field.name).second) {
      advance_past(entry.written.substr(0, 0));
      fail("the schema has two fields named {}", quote(entry.field.name));
    }
    entries.push_back(std::move(entry));
  } while (take(','));
  return entries;
}

Type SchemaReader::read_bare_type() {
  invent_names_ = false;
  return read_type();
}

void SchemaReader::expect_end() {
  if (!upcoming().empty()) {
    fail_expecting("',' or the end");
  }
}

SchemaReader::Entry SchemaReader::read_field(std::span<const Entry> earlier) {
  const std::string_view start = upcoming();
  const std::string_view word = next_word();
  Entry entry{.field = {.name = std::string{take_label()}}, .has_type = true};
  if (!entry.field.name.empty()) {
    entry.field.type = read_type();
  } else if (!word.empty() && !kind_named(word)) {
    advance_past(word);
    entry = {.field = {.name = std::string{word}}};
  } else if (!word.empty() || start.starts_with('(') || start.starts_with('{') || start.starts_with('[')) {
    entry.field.type = read_type();
    entry.field.name = invent_names_ ? invent_name(entry.field.type, earlier) : "";
  } else {
    fail_expecting("a field name");
  }
  entry.written = {start.data(), text_.data() + offset_};
  return entry;
}

Type SchemaReader::read_type() {
  const std::string_view word = next_word();
  const std::string_view start = upcoming();
  const std::optional<Kind> kind = start.starts_with('(')   ? Kind::tuple
                                   : start.starts_with('{') ? Kind::list
                                   : start.starts_with('[') ? Kind::map
                                                            : kind_named(word);
  if (!kind) {
    fail_expecting("a type", suggest_type(word));
  }
  advance_past(word);
  if (*kind < Kind::tuple) {
    return *kind;
  }
  if (++depth_ > deepest_type) {
    fail("types are nested more than {} deep", deepest_type);
  }
  const Type type = kind == Kind::tuple ? read_tuple() : kind == Kind::list ? read_bag() : read_map();
  --depth_;
  return type;
}

Type SchemaReader::read_tuple() {
  if (!upcoming().starts_with('(')) {
    fail_expecting("'('");
  }
  const std::vector<Entry> entries = read_clause();
  return entries.empty() ? Type::open_tuple(Kind::bytes) : Type::tuple(fields_of(entries));
}

Type SchemaReader::read_bag() {
  expect('{', "'{'");
  std::string name{take_label()};
  Type row = Type::open_tuple(Kind::bytes);
  if (kind_named(next_word()) == Kind::tuple || upcoming().starts_with('(')) {
    row = read_type();
  } else if (!upcoming().starts_with('}')) {
    fail_expecting("a tuple", "a bag holds tuples, as in {(name:chararray)}");
  }
  expect('}', "'}'");
  return Type::list(row, to_lower(name) == "null" ? "" : std::move(name));
}

Type SchemaReader::read_map() {
  expect('[', "'['");
  take_label();
  const Type value = upcoming().starts_with(']') ? Kind::bytes : read_type();
  expect(']', "']'");
  return Type::map(value);
}

/// Reads `name:` if that is next.
std::string_view SchemaReader::take_label() {
  const size_t start = offset_;
  const std::string_view word = next_word();
  advance_past(word);
  if (!word.empty() && take(':')) {
    return word;
  }
  offset_ = start;
  return {};
}

std::string_view SchemaReader::upcoming() const {
  return skip_blanks(text_.substr(offset_));
}

std::string_view SchemaReader::next_word() const {
  const std::string_view rest = upcoming();
  return rest.substr(0, qualified_name_length(rest));
}

void SchemaReader::advance_past(std::string_view part) {
  offset_ = part.data() + part.size() - text_.data();
}

bool SchemaReader::take(char symbol) {
  const std::string_view rest = upcoming();
  if (rest.starts_with(symbol)) {
    advance_past(rest.substr(0, 1));
  }
  return rest.starts_with(symbol);
}

void SchemaReader::expect(char symbol, std::string_view expected) {
  if (!take(symbol)) {
    fail_expecting(expected);
  }
}

void SchemaReader::fail_expecting(std::string_view expected, std::string hint) {
  const std::string_view rest = upcoming();
  const std::string found =
      rest.empty() ? "the end" : quote(rest.substr(0, std::max(next_word().size(), utf8::character_size(rest[0]))));
  advance_past(rest.substr(0, 0));
  throw Error{Diagnostic{.message = fmt::format("expected {} but found {}", expected, found), .hint = std::move(hint)}};
}

}  // namespace trotter
