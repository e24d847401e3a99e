#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/pig/syntax/mapped_text.hpp"
#include "runtime/type.hpp"

namespace trotter::pig {

enum class TokenKind : uint8_t {
  name,
  /// A word that cannot be a name.
  keyword,
  symbol,
  number,
  string,
  /// Only a function's constructor arguments may span lines.
  multiline_string,
  position,
  backticks,
  /// The first word of a Grunt command. The other words on its line are arguments.
  command,
  argument,
  /// The text between a macro's braces.
  macro_body,
  /// The last token of every statement. No rule accepts it, so looking ahead needs no bounds check.
  end,
};

/// What the grammar took a name for. A macro renames its own aliases, wherever they appear.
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

/// Splits a script into statements, up to its end, a `quit` or a fault. The tokens refer to `source`.
std::vector<TokenList> tokenise(const MappedText& source);

/// Grunt's commands, in lower case.
std::span<const std::string_view> command_names();

/// Whether the statement at the start of `text` is one of Grunt's commands, which are split into words as a shell's
/// are.
bool starts_command(std::string_view text);

/// The length of the `DEFINE name(...) ... {...}` that starts `text`, or else 0.
size_t macro_definition_length(std::string_view text);

}  // namespace trotter::pig
