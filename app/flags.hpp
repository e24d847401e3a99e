#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/exit_code.hpp"

// Tables of flags. No library reads Pig's and Hive's, whose long names take either one dash or two.

namespace trotter {

template <class Line>
struct Flag {
  std::string_view letter;
  std::string_view name;
  /// Empty if it takes none.
  std::string_view value;
  /// Empty for the flags that are accepted only so that old command lines work.
  std::string_view help;
  void (*apply)(Line&, const std::string&);

  /// Applies this flag, which was written as `word`, and returns what is left of the words after it. Throws Failure.
  std::span<const std::string> read(const std::string& word, std::span<const std::string> rest, Line& line) const {
    if (!value.empty() && rest.empty()) {
      throw Failure{ExitCode::usage_error, {.message = fmt::format("{} needs a value: {} {}", word, word, value)}};
    }
    apply(line, value.empty() ? word : rest[0]);
    return rest.subspan(!value.empty());
  }
};

/// Throws Failure if there is none. The hint is a near spelling, or else to see `help_command`.
const auto& flag_named(const auto& flags, std::string_view word, std::string_view help_command) {
  const std::string_view name = word.substr(word.starts_with("--") ? 2 : 1);
  std::vector<std::string> names;
  for (const auto& flag : flags) {
    if (!name.empty() && (name == flag.letter || name == flag.name)) {
      return flag;
    }
    names.push_back(fmt::format("{}{}", word.starts_with("--") ? "--" : "-", flag.name));
  }
  const std::string hint = suggest_spelling(word, names);
  throw Failure{ExitCode::usage_error,
                {.message = fmt::format("there is no flag {}", quote(word)),
                 .hint = hint.empty() ? fmt::format("see {}", help_command) : hint}};
}

/// A line for each flag, with `dashes` before its long name.
std::string describe_flags(const auto& flags, std::string_view dashes) {
  std::string text;
  std::string ignored;
  for (const auto& flag : flags) {
    if (flag.help.empty()) {
      ignored += fmt::format(" -{}", flag.letter);
    } else {
      const std::string letter = flag.letter.empty() ? "" : fmt::format("-{}, ", flag.letter);
      text += fmt::format("  {:<28}{}\n", fmt::format("{}{}{} {}", letter, dashes, flag.name, flag.value), flag.help);
    }
  }
  return ignored.empty() ? text : fmt::format("{}\nThese flags are accepted and have no effect:{}\n", text, ignored);
}

}  // namespace trotter
