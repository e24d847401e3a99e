#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "lang/syntax/mapped_text.hpp"

namespace trotter::hive {

/// What the command line does itself. The rest of such a statement is plain text, not HiveQL.
enum class Command : uint8_t { none, set, reset, add, list, remove, source, dfs, shell, reload, quit };

struct CommandText {
  Command command = Command::none;
  /// What follows the command's word, with no blanks around it.
  std::string_view rest;
};

CommandText read_command(std::string_view statement);

/// The words that start commands, in upper case.
std::span<const std::string_view> command_words();

/// The statements of a script, without their semicolons or the comments before them. None is empty. A semicolon ends
/// nothing inside quotes or a comment, or after a backslash.
std::vector<MappedText> split_script(const MappedText& script);

}  // namespace trotter::hive
