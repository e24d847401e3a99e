#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include "lang/pig/syntax/lexer.hpp"

namespace trotter::pig {

/// Keeps the aliases of one macro call private, by renaming them as Pig does: `macro_NAME_ALIAS_NUMBER`.
class AliasMask {
 public:
  using Names = std::set<std::string, std::less<>>;

  /// `shared` are the call's arguments and results, which keep their names.
  AliasMask(std::string macro, size_t number, Names shared)
      : macro_{std::move(macro)}, number_{number}, shared_{std::move(shared)} {}

  /// Requires the macro's statements in order, each with its tokens' roles set.
  void apply(TokenList& statement);

  [[nodiscard]] const std::string& macro() const { return macro_; }
  /// Whether a statement so far has used this alias.
  [[nodiscard]] bool has_seen(std::string_view alias) const { return seen_.contains(alias); }

 private:
  [[nodiscard]] std::string rename(std::string_view name) const;

  std::string macro_;
  size_t number_;
  Names shared_;
  Names seen_;
};

}  // namespace trotter::pig
