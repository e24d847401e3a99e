#include "lang/pig/syntax/grammar/terminals.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/schema_text.hpp"
#include "runtime/text/script_text.hpp"

namespace trotter::pig::grammar {
namespace {

std::optional<ast::Name> read_kind(Iterator& at, TokenKind kind) {
  if (at->kind != kind) {
    return std::nullopt;
  }
  const Token& token = *at++;
  return ast::Name{token.text, token.span};
}

size_t whole_number(const Token& token) {
  int32_t number = 0;
  if (std::from_chars(token.text.data(), token.text.data() + token.text.size(), number).ec != std::errc{}) {
    fail_at(token.span, "{} is too large", quote(token.written));
  }
  return number;
}

/// The first token from `at` on that starts at or after `place`.
Iterator token_at(Iterator at, const char* place) {
  while (at->kind != TokenKind::end && at->written.data() < place) {
    ++at;
  }
  return at;
}

/// Hands the text from `at` to the end of its item to the reader of schemas, and skips the tokens that it used.
template <class Result>
Result read_with(Iterator& at, Result (SchemaReader::*read)()) {
  Iterator last = at;
  for (int depth = 0; last->kind != TokenKind::end && last->key != ";"; ++last) {
    depth += is_any_of(*last, {"(", "[", "{"}) - is_any_of(*last, {")", "]", "}"});
    if (depth < 0 || (depth == 0 && last->key == ",")) {
      break;
    }
  }
  const char* const start = at->written.data();
  SchemaReader reader{{start, last->written.data() + last->written.size()}};
  try {
    Result result = (reader.*read)();
    at = token_at(at, start + reader.offset());
    return result;
  } catch (Error& error) {
    at = token_at(at, start + reader.offset());
    error.locate(at->span);
    throw;
  }
}

bool starts_type(Iterator at, std::string_view closer) {
  if (is_any_of(*at, {"BOOLEAN", "INT", "LONG", "FLOAT", "DOUBLE", "DATETIME", "CHARARRAY", "BYTEARRAY", "BIGINTEGER",
                      "BIGDECIMAL"})) {
    return at[1].key == closer;
  }
  return is_any_of(*at, {"TUPLE", "BAG", "MAP"});
}

/// `([int])` is a cast to a map. So is `([])`, if a field follows.
bool starts_short_map_cast(Iterator at) {
  return at->key == "[" &&
         (starts_type(at + 1, "]") || (at[1].key == "]" && at[2].key == ")" &&
                                       (at[3].kind == TokenKind::position || at[3].kind == TokenKind::name) &&
                                       !is_any_of(at[3], {"WHEN", "ELSE", "END"})));
}

}  // namespace

std::optional<ast::Name> read_name(Iterator& at) {
  return read_kind(at, TokenKind::name);
}

std::optional<ast::Name> read_alias(Iterator& at) {
  if (at->kind == TokenKind::name) {
    at->role = Role::alias;
  }
  return read_name(at);
}

std::optional<ast::Name> read_target(Iterator& at) {
  if (at->kind != TokenKind::name || at[1].key != "=") {
    return std::nullopt;
  }
  at->role = Role::field;
  return read_name(at);
}

std::optional<ast::Name> read_string(Iterator& at) {
  return read_kind(at, TokenKind::string);
}

std::optional<std::string> read_any_string(Iterator& at) {
  if (at->kind != TokenKind::string && at->kind != TokenKind::multiline_string) {
    return std::nullopt;
  }
  // A string that lacks its closing quote runs on to the next one, and no argument ends there.
  return at->kind == TokenKind::string || is_any_of(at[1], {",", ")"}) ? std::optional{at++->text} : std::nullopt;
}

std::optional<ast::Name> read_backticks(Iterator& at) {
  return read_kind(at, TokenKind::backticks);
}

std::optional<size_t> read_count(Iterator& at) {
  if (at->kind != TokenKind::number || at->number_kind != Kind::int32) {
    return std::nullopt;
  }
  return whole_number(*at++);
}

std::optional<ast::Name> read_class_name(Iterator& at) {
  if (!is_word(*at)) {
    return std::nullopt;
  }
  ast::Name name{at->text, at->span};
  for (++at; is_any_of(*at, {".", "$"}) && is_word(at[1]); at += 2) {
    name.text += at->text + at[1].text;
    name.span = cover(name.span, at[1].span);
  }
  return name;
}

std::optional<ast::Name> read_function_name(Iterator& at) {
  Iterator after = at;
  std::optional<ast::Name> name = read_class_name(after);
  if (!name || after->key != "(" || (after == at + 1 && is_any_of(*at, {"FLATTEN", "NOT", "GROUP"}))) {
    return std::nullopt;
  }
  at = after;
  return name;
}

std::optional<ast::Expr> read_constant(Iterator& at) {
  ast::Expr constant{.kind = ast::ExprKind::constant, .span = at->span, .text = at->text};
  if (at->kind == TokenKind::number) {
    constant.type = at->number_kind;
  } else if (at->kind == TokenKind::string) {
    constant.type = Kind::string;
  } else if (is_any_of(*at, {"TRUE", "FALSE"})) {
    constant.type = Kind::boolean;
    constant.text = script_text::to_lower(at->text);
  } else if (at->key == "NULL") {
    constant = {.kind = ast::ExprKind::null, .span = at->span};
  } else {
    return std::nullopt;
  }
  ++at;
  return constant;
}

std::optional<ast::Expr> read_column(Iterator& at) {
  if (at->kind == TokenKind::name) {
    at->role = Role::field;
  }
  return read_member(at);
}

std::optional<ast::Expr> read_member(Iterator& at) {
  ast::Expr column{.kind = ast::ExprKind::field, .span = at->span};
  if (at->kind == TokenKind::position) {
    column.kind = ast::ExprKind::position;
    column.position = whole_number(*at);
  } else if (at->kind == TokenKind::name || at->key == "GROUP") {
    column.text = at->kind == TokenKind::name ? at->text : "group";
    at->role = at->text.contains("::") ? Role::field : at->role;
  } else {
    return std::nullopt;
  }
  ++at;
  return column;
}

std::optional<std::string> read_comparison(Iterator& at) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> comparisons{
      {{"==", "EQ"}, {"!=", "NEQ"}, {"<", "LT"}, {"<=", "LTE"}, {">", "GT"}, {">=", "GTE"}}};
  for (const auto& [symbol, word] : comparisons) {
    if (is_any_of(*at, {symbol, word})) {
      ++at;
      return std::string{symbol};
    }
  }
  return std::nullopt;
}

std::optional<ast::Schema> read_schema(Iterator& at) {
  if (at->kind == TokenKind::end) {
    return std::nullopt;
  }
  Iterator field = at;
  ast::Schema schema{.parenthesised = at->key == "(", .span = at->span};
  for (SchemaReader::Entry& entry : read_with(at, &SchemaReader::read_clause)) {
    field = token_at(field, entry.written.data());
    const Iterator after = token_at(field, entry.written.data() + entry.written.size());
    schema.fields.push_back({std::move(entry.field), entry.has_type, cover(field->span, after[-1].span)});
  }
  schema.span = cover(schema.span, at[-1].span);
  return schema;
}

std::optional<Type> read_cast(Iterator& at) {
  if (at->key != "(" || !(starts_type(at + 1, ")") || starts_short_map_cast(at + 1))) {
    return std::nullopt;
  }
  const Type type = read_with(++at, &SchemaReader::read_bare_type);
  if (at->key != ")") {
    fail_at(at->span, "expected ')' after the type of a cast");
  }
  ++at;
  return type;
}

}  // namespace trotter::pig::grammar
