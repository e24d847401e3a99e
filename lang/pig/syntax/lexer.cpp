#include "lang/pig/syntax/lexer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "lang/pig/syntax/keywords.hpp"
#include "runtime/text/script_text.hpp"
#include "runtime/text/utf8.hpp"

namespace trotter::pig {
namespace {

using namespace script_text;

constexpr auto commands = std::to_array<std::string_view>(
    {"aliases", "cat",      "cd",   "clear",   "copyfromlocal", "copytolocal", "cp", "describe", "dump", "exec",
     "explain", "fs",       "help", "history", "illustrate",    "kill",        "ls", "mkdir",    "mv",   "pwd",
     "quit",    "register", "rm",   "rmf",     "run",           "set",         "sh", "sql"});

struct Pair {
  std::string_view from;
  std::string_view to;
};

constexpr auto short_commands = std::to_array<Pair>(
    {{"\\d", "dump"}, {"\\de", "describe"}, {"\\e", "explain"}, {"\\i", "illustrate"}, {"\\q", "quit"}});

/// Habits from other languages, and what to write instead.
constexpr auto slips = std::to_array<Pair>({{"\"", "strings take single quotes, as in 'text'"},
                                            {"\u2018", "use a plain single quote: '"},
                                            {"\u2019", "use a plain single quote: '"},
                                            {"\u00a0", "this is a no-break space; type a plain one"},
                                            {"<>", "write != for 'not equal'"},
                                            {"&&", "write AND"},
                                            {"||", "write OR, or CONCAT to join strings"},
                                            {"//", "comments start with --"},
                                            {"!", "write NOT"},
                                            {"_", "a name starts with a letter"}});

constexpr auto long_symbols = std::to_array<std::string_view>({"==", "!=", "<=", ">=", "=>", ".."});
constexpr std::string_view short_symbols = "<>=*:$;(){}[]#,./%+-?@&";
constexpr std::string_view argument_ends = " \t\f\n;";

std::string_view first_argument(std::string_view text) {
  return text.substr(0, text.find_first_of(argument_ends));
}

/// The full name of the command that starts `text`, or nothing.
std::string_view command_at(std::string_view text) {
  const std::string_view word = first_argument(text);
  const std::string_view after = skip_spaces(text.substr(word.size()));
  // `history = LOAD ...` is an assignment.
  if (after.starts_with('=') || after.starts_with(',')) {
    return {};
  }
  const std::string name = to_lower(word);
  const auto* abbreviation = std::ranges::find(short_commands, name, &Pair::from);
  const auto* command = std::ranges::find(commands, name);
  return abbreviation != short_commands.end() ? abbreviation->to : command != commands.end() ? *command : "";
}

bool starts_macro_definition(std::string_view text) {
  const size_t length = word_length(text);
  if (to_upper(text.substr(0, length)) != "DEFINE") {
    return false;
  }
  text = skip_blanks(text.substr(length));
  return word_length(text) > 0 && skip_blanks(text.substr(word_length(text))).starts_with('(');
}

/// Up to the brace that matches the first one, or 0 if there is none.
size_t block_length(std::string_view text) {
  size_t depth = 0;
  for (size_t i = 0; i < text.size();) {
    depth += text[i] == '{';
    if (depth == 0 ? text[i] == ';' : text[i] == '}' && --depth == 0) {
      return text[i] == '}' ? i + 1 : 0;
    }
    i += std::max({comment_length(text.substr(i)), quoted_length(text.substr(i)), 1UZ});
  }
  return 0;
}

class Lexer {
 public:
  explicit Lexer(const MappedText& source) : source_{source}, rest_{source.text()} {}

  std::vector<TokenList> run() {
    std::vector<TokenList> statements;
    bool stop = false;
    while (!stop && reach_statement()) {
      TokenList& statement = statements.emplace_back();
      const std::string_view command = command_at(rest_);
      try {
        command.empty() ? read_statement() : read_command(command);
      } catch (const Error& error) {
        statement.fault = error.diagnostic();
      }
      take(TokenKind::end, 0);
      statement.tokens = std::exchange(tokens_, {});
      stop = statement.fault || command == "quit";
    }
    return statements;
  }

 private:
  bool reach_statement() {
    for (rest_ = skip_blanks(rest_); rest_.starts_with(';') || rest_.starts_with("#!"); rest_ = skip_blanks(rest_)) {
      rest_.remove_prefix(rest_[0] == ';' ? 1 : first_line(rest_).size());
    }
    return !rest_.empty();
  }

  Token& take(TokenKind kind, size_t length) {
    const std::string_view written = rest_.substr(0, length);
    rest_.remove_prefix(written.size());
    const bool has_key = kind <= TokenKind::symbol || kind == TokenKind::argument;
    return tokens_.emplace_back(kind, written, std::string{written}, has_key ? to_upper(written) : "",
                                source_.span(written));
  }

  void supply_semicolon() { take(TokenKind::symbol, 0).key = ";"; }

  [[noreturn]] void reject(std::string_view part, std::string message, std::string_view hint = {}) const {
    throw Error{Diagnostic{.message = std::move(message), .span = source_.span(part), .hint = std::string{hint}}};
  }

  void read_command(std::string_view name) {
    Token& command = take(TokenKind::command, first_argument(rest_).size());
    command.text = name;
    command.key = to_upper(name);
    if (name == "sql") {
      take(TokenKind::argument, rest_.find(';'));
    }
    while (!first_argument(rest_ = skip_within_line(rest_)).empty()) {
      read_argument();
    }
    supply_semicolon();
  }

  void read_argument() {
    const size_t quoted = rest_.starts_with('\'') ? quoted_length(first_line(rest_)) : 0;
    Token& argument = take(TokenKind::argument, std::max(quoted, first_argument(rest_).size()));
    if (argument.written.size() == quoted) {
      argument.text = argument.written.substr(1, quoted - 2);
    }
  }

  void read_statement() {
    const bool defines_macro = starts_macro_definition(rest_);
    ptrdiff_t braces = 0;
    ptrdiff_t parentheses = 0;
    for (; !rest_.empty(); rest_ = skip_blanks(rest_)) {
      if (defines_macro && rest_.starts_with('{')) {
        return read_macro_body();
      }
      const bool after_semicolon = !tokens_.empty() && tokens_.back().key == ";";
      read_token();
      const std::string_view key = tokens_.back().key;
      braces += (key == "{") - (key == "}");
      parentheses += (key == "(") - (key == ")");
      if (braces <= 0 && key == ";") {
        return;
      }
      // A FOREACH block needs no semicolon. Unlike a bag or a schema, it ends with `;}`.
      if (braces == 0 && parentheses == 0 && key == "}" && after_semicolon &&
          to_upper(first_argument(skip_blanks(rest_))) != "PARALLEL") {
        return supply_semicolon();
      }
    }
  }

  void read_macro_body() {
    const size_t length = block_length(rest_);
    if (length == 0) {
      reject(rest_.substr(0, 1), "this '{' is not closed");
    }
    Token& body = take(TokenKind::macro_body, length);
    body.written = body.written.substr(1, length - 2);
    supply_semicolon();
  }

  void read_token() {
    const size_t digits_after = digits_length(rest_.substr(1));
    if (is_letter(rest_[0])) {
      Token& word = take(TokenKind::name, qualified_name_length(rest_));
      word.kind = std::ranges::binary_search(keywords, word.key) ? TokenKind::keyword : TokenKind::name;
    } else if (is_digit(rest_[0]) || (rest_[0] == '.' && digits_after > 0)) {
      read_number();
    } else if (rest_[0] == '$' && digits_after > 0) {
      take(TokenKind::position, 1 + digits_after).text.erase(0, 1);
    } else if (rest_[0] == '\'' || rest_[0] == '`') {
      read_quoted();
    } else {
      read_symbol();
    }
  }

  void read_number() {
    size_t length = digits_length(rest_);
    Kind kind = Kind::int32;
    for (const std::string_view lead : {".", "E", "E-", "E+"}) {
      const bool leads = to_upper(rest_.substr(length, lead.size())) == lead;
      if (const size_t digits = leads ? digits_length(rest_.substr(length + lead.size())) : 0) {
        length += lead.size() + digits;
        kind = Kind::float64;
        if (lead != ".") {
          break;
        }
      }
    }
    const std::string suffix = to_upper(rest_.substr(length, 2));
    size_t suffix_length = 0;
    for (const auto& [letters, marked] : std::initializer_list<std::pair<std::string_view, Kind>>{
             {"F", Kind::float32}, {"BD", Kind::big_decimal}, {"L", Kind::int64}, {"BI", Kind::big_integer}}) {
      const bool fits = kind == Kind::int32 || marked == Kind::float32 || marked == Kind::big_decimal;
      if (fits && suffix.starts_with(letters)) {
        kind = marked;
        suffix_length = letters.size();
      }
    }
    Token& number = take(TokenKind::number, length + suffix_length);
    number.text.resize(length);
    number.number_kind = kind;
  }

  void read_quoted() {
    const bool is_string = rest_[0] == '\'';
    const size_t length = quoted_length(rest_);
    if (length == 0) {
      reject(first_line(rest_), is_string ? "this string is not closed" : "this command has no closing backtick");
    }
    const std::string_view content = rest_.substr(1, length - 2);
    if (is_string) {
      check_escapes(content);
    }
    const TokenKind kind = !is_string               ? TokenKind::backticks
                           : content.contains('\n') ? TokenKind::multiline_string
                                                    : TokenKind::string;
    take(kind, length).text = unescape(content);
  }

  void check_escapes(std::string_view content) const {
    for (size_t i = content.find('\\'); i != std::string_view::npos; i = content.find('\\', i + 2)) {
      const std::string code = to_lower(content.substr(i + 1, 5));
      const bool is_unit = code[0] == 'u' && code.size() == 5 && code.find_first_not_of("0123456789abcdef", 1) > 4;
      if (!is_unit && !std::string_view{"ntbrf\\'"}.contains(code[0])) {
        const std::string_view escape = content.substr(i, 1 + utf8::character_size(code[0]));
        reject(escape, fmt::format("{} is not an escape that Pig knows", quote(escape)),
               "write two backslashes to get one, as in '\\\\d+'");
      }
    }
  }

  void read_symbol() {
    if (std::ranges::contains(long_symbols, rest_.substr(0, 2))) {
      take(TokenKind::symbol, 2);
      return;
    }
    if (rest_.starts_with("/*")) {
      reject(rest_.substr(0, 2), "this comment is not closed");
    }
    const auto* slip = std::ranges::find_if(slips, [&](const Pair& pair) { return rest_.starts_with(pair.from); });
    if (slip != slips.end() || !short_symbols.contains(rest_[0])) {
      const std::string_view found =
          rest_.substr(0, slip != slips.end() ? slip->from.size() : utf8::character_size(rest_[0]));
      reject(found, fmt::format("unexpected {}", quote(found)), slip != slips.end() ? slip->to : "");
    }
    take(TokenKind::symbol, 1);
  }

  const MappedText& source_;
  std::string_view rest_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<TokenList> tokenise(const MappedText& source) {
  return Lexer{source}.run();
}

std::span<const std::string_view> command_names() {
  return commands;
}

bool starts_command(std::string_view text) {
  return !command_at(text).empty();
}

size_t macro_definition_length(std::string_view text) {
  return starts_macro_definition(text) ? block_length(text) : 0;
}

}  // namespace trotter::pig
