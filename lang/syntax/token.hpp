#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/type.hpp"

namespace trotter {

enum class TokenKind : uint8_t {
  name,
  /// A word that cannot be a name.
  keyword,
  symbol,
  number,
  string,
  /// Text in backticks: a command in Pig Latin, and a name in HiveQL.
  backticks,
  /// This and the next four are Pig's. Only a function's constructor arguments may span lines.
  multiline_string,
  position,
  /// The first word of a Grunt command. The other words on its line are arguments.
  command,
  argument,
  /// The text between a macro's braces.
  macro_body,
  /// The last token of every statement. No rule accepts it, so looking ahead needs no bounds check.
  end,
};

/// What the grammar took a name for. A Pig macro renames its own aliases, wherever they appear.
enum class Role : uint8_t { other, alias, field };

struct Token {
  TokenKind kind = TokenKind::end;
  /// A view of the script's text.
  std::string_view written;
  /// Its value: with no quotes, escapes or suffix.
  std::string text;
  /// What the grammar's keywords and symbols are compared with: a word in upper case, a symbol, or nothing.
  std::string key;
  Span span;
  Kind number_kind = Kind::int32;
  mutable Role role = Role::other;
};

/// The tokens of one statement. A `;` that the language does not require is supplied, with no `written` text.
struct TokenList {
  std::vector<Token> tokens;
  /// Why the list ends early. It is reported if the grammar finds no earlier mistake.
  std::optional<Diagnostic> fault;
};

inline bool is_word(const Token& token) {
  return token.kind == TokenKind::name || token.kind == TokenKind::keyword;
}

inline bool is_any_of(const Token& token, std::initializer_list<std::string_view> keys) {
  return std::ranges::contains(keys, token.key);
}

}  // namespace trotter
