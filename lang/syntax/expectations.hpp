#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/syntax/token.hpp"

namespace trotter {

/// What a grammar tried at the furthest token that it reached, which is where a statement that fails went wrong.
class Expectations {
 public:
  struct Attempt {
    /// The keys of one or more tokens, with a space between them, or a phrase such as "an expression".
    std::string_view what;
    /// Whether a message lists it. The others only serve hints.
    bool listed = true;
  };

  explicit Expectations(const Token* first) : first_{first}, furthest_{first} {}

  /// Moves `at` past all the keys of `attempt`, or else notes where they stopped matching.
  bool accept(const Token*& at, Attempt attempt);
  void note(const Token* at, Attempt attempt);
  /// How many attempts have been noted at this token.
  [[nodiscard]] size_t count_at(const Token* at) const { return at == furthest_ ? attempts_.size() : 0; }
  /// Lists `phrase` in place of the attempts at this token, but for the first `kept`.
  void summarise(const Token* at, size_t kept, std::string_view phrase);

  // The rest are about the furthest token.

  [[nodiscard]] const Token& found() const { return *furthest_; }
  [[nodiscard]] bool is_at_start() const { return furthest_ == first_; }
  [[nodiscard]] bool is_on_new_line() const;
  [[nodiscard]] bool tried(std::string_view what) const;
  /// A hint that names the keyword that was probably meant, or nothing. A statement can also start with `commands`.
  [[nodiscard]] std::string suggest_keyword(std::span<const std::string_view> commands) const;
  /// "expected ... but found ..."
  [[nodiscard]] Diagnostic mismatch(std::string hint) const;
  /// Requires that it is not the first.
  [[nodiscard]] Diagnostic missing_semicolon() const;

 private:
  [[nodiscard]] std::string list() const;

  const Token* first_;
  const Token* furthest_;
  std::vector<Attempt> attempts_;
};

}  // namespace trotter
