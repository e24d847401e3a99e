#include <algorithm>
#include <array>

#include "app/reference.hpp"
#include "app/session.hpp"
#include "app/shell/completion.hpp"
#include "app/shell/dialects.hpp"
#include "lang/pig/syntax/keywords.hpp"
#include "lang/pig/syntax/lexer.hpp"
#include "lang/syntax/script_file.hpp"
#include "runtime/text/script_text.hpp"

namespace trotter::shell {
namespace {

using namespace script_text;

constexpr std::array unreserved_keywords{"CUBE", "ELSE", "END", "IN", "RANK", "THEN", "WHEN"};
constexpr std::array before_alias{"assert",   "cogroup",    "cross",  "cube",    "d",      "de",      "describe",
                                  "distinct", "dump",       "e",      "explain", "filter", "foreach", "group",
                                  "i",        "illustrate", "join",   "limit",   "order",  "rank",    "sample",
                                  "split",    "store",      "stream", "union"};
constexpr std::array path_commands{"cat",   "cd", "copyfromlocal", "copytolocal", "cp",  "exec", "fs", "ls",
                                   "mkdir", "mv", "register",      "rm",          "rmf", "run",  "sh"};

/// `%declare` and `%default` end with their lines, and the lexer never sees them.
std::string without_directives(std::string_view entry) {
  std::string text;
  while (!entry.empty()) {
    const std::string_view line = entry.substr(0, std::min(entry.find('\n'), entry.size() - 1) + 1);
    text += to_lower(skip_spaces(line)).starts_with("%de") ? "" : line;
    entry.remove_prefix(line.size());
  }
  return text;
}

bool is_ended(const TokenList& statement, std::string_view text) {
  if (statement.fault) {
    const std::string_view rest = text.substr(statement.fault->span.offset);
    return !rest.starts_with('{') && !rest.starts_with("/*") && trim_blanks(rest).ends_with(';');
  }
  const std::vector<Token>& tokens = statement.tokens;
  if (tokens[0].kind == TokenKind::command) {
    return tokens[0].key != "SQL" || text.substr(tokens[0].span.offset).contains(';');
  }
  const auto count = [&](std::string_view key) { return std::ranges::count(tokens, key, &Token::key); };
  return tokens[tokens.size() - 2].key == ";" && count("{") <= count("}");
}

/// With the fields of their tuples and bags, and the short form of each `alias::name`.
void add_names(std::span<const Field> fields, std::vector<std::string>& names) {
  for (const Field& field : fields) {
    if (!field.name.empty()) {
      names.push_back(field.name);
      names.push_back(field.name.substr(field.name.rfind(':') + 1));
    }
    if (field.type != Kind::map) {
      add_names(field.type.fields(), names);
    }
  }
}

/// Those of `names` that are `space.name`, without their space.
std::vector<std::string> members_of(std::string_view space, const std::vector<std::string>& names) {
  std::vector<std::string> members;
  for (const std::string& name : names) {
    if (name.starts_with(fmt::format("{}.", space))) {
      members.push_back(name.substr(space.size() + 1));
    }
  }
  return members;
}

class GruntDialect final : public Dialect {
 public:
  GruntDialect(Session& session, pig::Parameters& parameters) : session_{session}, parameters_{parameters} {}

  [[nodiscard]] std::string_view name() const override { return "grunt"; }
  [[nodiscard]] std::string_view language() const override { return "Pig Latin"; }
  [[nodiscard]] std::string prompt(bool continues) const override { return continues ? ">> " : "grunt> "; }

  [[nodiscard]] bool is_complete(std::string_view entry) const override {
    const MappedText text = decode_script({}, without_directives(entry));
    const std::vector<TokenList> statements = pig::tokenise(text);
    return statements.empty() || is_ended(statements.back(), text.text());
  }

  bool run(const MappedText& entry) override { return session_.run_typed(entry, parameters_); }

  [[nodiscard]] bool takes_path(std::string_view before) const override {
    const std::string_view line = last_statement(before.substr(before.rfind('\n') + 1));
    return pig::starts_command(line) &&
           std::ranges::contains(path_commands, to_lower(line.substr(0, word_length(line))));
  }

  [[nodiscard]] std::vector<Words> words_for(const Place& place) const override {
    const std::vector<std::string_view> earlier = words_in(last_statement(place.before));
    const std::string previous = earlier.empty() ? "" : to_lower(earlier.back());
    const std::vector<std::string_view> mentioned = words_in(place.entry);
    Words aliases;
    Words fields;
    for (const auto& [alias, schema] : session_.binder().relations()) {
      aliases.names.push_back(alias);
      if (std::ranges::contains(mentioned, alias)) {
        add_names(schema, fields.names);
      }
    }
    Words all{.names = aliases.names, .keywords = {pig::keywords.begin(), pig::keywords.end()}};
    all.keywords.insert(all.keywords.end(), unreserved_keywords.begin(), unreserved_keywords.end());
    if (earlier.empty()) {
      const Words commands{.keywords = {pig::command_names().begin(), pig::command_names().end()}};
      return {commands, all};
    }
    const std::vector<std::string> own_functions = session_.binder().own_functions();
    if (place.before.ends_with('.')) {
      return {{.functions = members_of(earlier.back(), own_functions)}, fields};
    }
    if (previous == "using") {
      return {{.functions = pig_format_names()}, {.functions = own_functions}};
    }
    if (previous == "help") {
      return {{.names = pig_function_names()}, {.names = pig_format_names()}};
    }
    all.functions = pig_function_names();
    all.functions.append_range(own_functions);
    const bool follows_word = is_letter(trim_blanks(place.before).back());
    return {follows_word && std::ranges::contains(before_alias, previous) ? aliases : Words{}, fields, all};
  }

 private:
  Session& session_;
  pig::Parameters& parameters_;
};

}  // namespace

std::unique_ptr<Dialect> make_grunt_dialect(Session& session, pig::Parameters& parameters) {
  return std::make_unique<GruntDialect>(session, parameters);
}

}  // namespace trotter::shell
