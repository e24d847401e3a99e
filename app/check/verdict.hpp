#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.hpp"

namespace trotter::check {

enum class ProblemKind : uint8_t { syntax, missing_class, missing_function, missing_table, unsupported, other };

/// What a Lua file can define in place of something that is missing.
enum class Port : uint8_t { none, pig_function, hive_function, loader, storer };

struct Problem {
  ProblemKind kind = ProblemKind::other;
  /// In the script that was checked, counting from 1.
  size_t line = 1;
  std::string message;
  std::string hint;
  /// Of the class or function that is missing.
  std::string name;
  Port port = Port::none;
  /// False under `hive.cli.errors.ignore`.
  bool stops = true;
};

struct Verdict {
  std::string path;
  /// In the order of their lines.
  std::vector<Problem> problems;
  /// The parameters and variables that were given no value.
  std::set<std::string> unset;

  [[nodiscard]] bool runs() const;
};

enum class Language : uint8_t { pig, hive };

/// The problem that an error stands for, with no line yet. Errors have no codes, so this goes by their wording.
Problem classify(const Diagnostic& diagnostic, Language language, ProblemKind otherwise = ProblemKind::other);

/// What lies between `before` and `after` in `text`, or "" if either is absent. An empty `after` is the end.
std::string between(std::string_view text, std::string_view before, std::string_view after = "'");

}  // namespace trotter::check
