#include "lang/hive/syntax/script.hpp"

#include <algorithm>
#include <array>

#include "runtime/text/script_text.hpp"

namespace trotter::hive {
namespace {

using namespace script_text;

constexpr auto words = std::to_array<std::string_view>(
    {"SET", "RESET", "ADD", "LIST", "DELETE", "SOURCE", "DFS", "RELOAD", "QUIT", "EXIT"});
constexpr std::array<Command, words.size()> commands{Command::set,    Command::reset,  Command::add, Command::list,
                                                     Command::remove, Command::source, Command::dfs, Command::reload,
                                                     Command::quit,   Command::quit};

/// DELETE FROM, SET ROLE and the like are HiveQL.
bool is_hiveql(Command command, std::string_view rest) {
  const std::string next = to_upper(rest.substr(0, word_length(rest)));
  if (command == Command::set) {
    return (next == "ROLE" || next == "AUTOCOMMIT" || next == "TIME") && rest.contains(' ') && !rest.contains('=');
  }
  return command == Command::remove && next == "FROM";
}

/// How much of `text` to step over as one piece. In a command, `/*` is a glob, `--` is a flag, and an apostrophe may
/// have no partner.
size_t piece_length(std::string_view text, bool in_command) {
  if (in_command) {
    return std::max(text[0] == '\'' || text[0] == '"' ? quoted_length(first_line(text)) : 0, 1UZ);
  }
  return std::max({comment_length(text), quoted_length(text), 1UZ});
}

/// Moves the statement that starts `rest` out of it.
MappedText take_statement(const MappedText& script, std::string_view& rest) {
  const bool is_command = read_command(rest).command != Command::none;
  MappedText statement;
  size_t length = 0;
  const auto keep_and_skip = [&](size_t skipped) {
    statement.append_copy(script, rest.substr(0, length));
    rest.remove_prefix(std::min(length + skipped, rest.size()));
    length = 0;
  };
  while (length < rest.size() && rest[length] != ';') {
    const std::string_view here = rest.substr(length);
    if (here.starts_with("\\;")) {
      keep_and_skip(1);
      length = 1;
    } else if (is_command && here[0] == '\n' && skip_spaces(here.substr(1)).starts_with("--")) {
      keep_and_skip(1 + first_line(here.substr(1)).size());
    } else {
      length += piece_length(here, is_command);
    }
  }
  keep_and_skip(1);
  return statement;
}

}  // namespace

CommandText read_command(std::string_view statement) {
  statement = trim_blanks(statement);
  if (statement.starts_with('!')) {
    return {Command::shell, trim_blanks(statement.substr(1))};
  }
  const size_t length = word_length(statement);
  const auto* word = std::ranges::find(words, to_upper(statement.substr(0, length)));
  if (word == words.end()) {
    return {};
  }
  const CommandText found{commands[word - words.begin()], trim_blanks(statement.substr(length))};
  return is_hiveql(found.command, found.rest.substr(0, found.rest.find(';'))) ? CommandText{} : found;
}

std::span<const std::string_view> command_words() {
  return words;
}

std::vector<MappedText> split_script(const MappedText& script) {
  std::vector<MappedText> statements;
  std::string_view rest = script.text();
  rest.remove_prefix(rest.starts_with("#!") ? first_line(rest).size() : 0);
  while (!(rest = skip_blanks(rest)).empty()) {
    if (MappedText statement = take_statement(script, rest); !statement.text().empty()) {
      statements.push_back(std::move(statement));
    }
  }
  return statements;
}

}  // namespace trotter::hive
