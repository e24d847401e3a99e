#pragma once

#include <string>

namespace trotter {

/// A set of characters, in PCRE2's syntax. What one bracketed class cannot hold becomes lookaheads: PCRE2 has
/// operations on classes, but fails to compile them in a pattern that has a lookbehind.
struct CharacterSet {
  /// As written between brackets.
  std::string members;
  /// Patterns of one character, each after a `|`.
  std::string others;

  void add(const CharacterSet& more) {
    members += more.members;
    others += more.others;
  }
  [[nodiscard]] std::string pattern() const {
    if (others.empty()) {
      return '[' + members + ']';
    }
    if (members.empty() && others.starts_with("|[") && others.find(']') + 1 == others.size()) {
      return others.substr(1);
    }
    return members.empty() ? "(?>" + others.substr(1) + ')' : "(?>[" + members + ']' + others + ')';
  }
  [[nodiscard]] CharacterSet complement() const {
    return {.others = others.empty() ? "|[^" + members + ']' : "|(?!" + pattern() + ")(?s:.)"};
  }
  [[nodiscard]] CharacterSet intersection(const CharacterSet& other) const {
    return {.others = "|(?=" + pattern() + ')' + other.pattern()};
  }
};

}  // namespace trotter
