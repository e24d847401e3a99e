#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "lang/pig/syntax/lexer.hpp"

namespace trotter::pig {

/// What the grammar tried at the furthest token that it reached, which is where a statement that fails went wrong.
class Expectations {
 public:
  struct Attempt {
    /// A token's key, or a phrase such as "an expression".
    std::string_view what;
    /// Whether a message lists it. The others only serve hints.
    bool listed = true;
  };

  explicit Expectations(const TokenList& statement) : statement_{statement}, furthest_{statement.tokens.data()} {}

  void note(const Token* at, Attempt attempt);
  /// How many attempts have been noted at this token.
  [[nodiscard]] size_t count_at(const Token* at) const { return at == furthest_ ? attempts_.size() : 0; }
  /// Lists `phrase` in place of the attempts at this token, but for the first `kept`.
  void summarise(const Token* at, size_t kept, std::string_view phrase);

  /// The syntax error, with a hint if it looks like a common slip.
  [[nodiscard]] Diagnostic diagnose() const;

 private:
  [[nodiscard]] bool tried(std::string_view what) const;
  [[nodiscard]] std::string list() const;
  [[nodiscard]] std::string suggest_keyword() const;
  [[nodiscard]] std::string hint() const;

  const TokenList& statement_;
  const Token* furthest_;
  std::vector<Attempt> attempts_;
};

/// Phrases that hints depend on.
namespace phrase {
inline constexpr std::string_view alias = "an alias";
inline constexpr std::string_view field = "a field";
inline constexpr std::string_view expression = "an expression";
inline constexpr std::string_view string = "a string in single quotes";
}  // namespace phrase

}  // namespace trotter::pig
