#include "lang/hive/syntax/lexer.hpp"

#include <algorithm>
#include <array>

#include "runtime/text/script_text.hpp"
#include "runtime/text/utf8.hpp"

namespace trotter::hive {
namespace {

using namespace script_text;

// Hive 2 reserves many more, such as DATE and USER. Hive 1 allows those as names, and the grammar can tell them apart.
constexpr auto keywords = std::to_array<std::string_view>(
    {"ALL",    "AND",    "AS",      "BETWEEN", "BY",    "CASE",   "CROSS", "DISTINCT", "ELSE",   "END",
     "EXISTS", "FALSE",  "FROM",    "FULL",    "GROUP", "HAVING", "IN",    "INNER",    "INSERT", "INTERSECT",
     "IS",     "JOIN",   "LATERAL", "LEFT",    "LIKE",  "NOT",    "NULL",  "ON",       "OR",     "ORDER",
     "RIGHT",  "SELECT", "TABLE",   "THEN",    "TRUE",  "UNION",  "USING", "WHEN",     "WHERE",  "WITH"});
static_assert(std::ranges::is_sorted(keywords));

struct Pair {
  std::string_view from;
  std::string_view to;
};

/// Each with its key.
constexpr auto long_symbols = std::to_array<Pair>(
    {{"<=>", "<=>"}, {"<=", "<="}, {">=", ">="}, {"<>", "<>"}, {"!=", "<>"}, {"==", "="}, {"||", "||"}, {"!", "NOT"}});
constexpr std::string_view short_symbols = "<>=*:()[],./%+-~^&|$";

/// Habits from other languages, and what to write instead.
constexpr auto slips = std::to_array<Pair>({{"\u2018", "use a plain quote: '"},
                                            {"\u2019", "use a plain quote: '"},
                                            {"\u201c", "use a plain quote: \""},
                                            {"\u00a0", "this is a no-break space; type a plain one"},
                                            {"&&", "write AND"},
                                            {"::", "write CAST(value AS type)"},
                                            {"//", "comments start with --"},
                                            {"#", "comments start with --"}});

/// Unlike Pig's, a name can start with a digit.
size_t name_length(std::string_view text) {
  const size_t digits = digits_length(text);
  return digits + word_length(text.substr(digits));
}

/// 0 if it is a name, such as `1st`.
size_t number_length(std::string_view text) {
  size_t length = digits_length(text);
  if (text.substr(length).starts_with('.')) {
    length += 1 + digits_length(text.substr(length + 1));
  }
  if (to_upper(text.substr(length, 1)) == "E") {
    const std::string_view exponent = text.substr(length + 1);
    const size_t sign = exponent.starts_with('-') || exponent.starts_with('+');
    const size_t digits = digits_length(exponent.substr(sign));
    length += digits > 0 ? 1 + sign + digits : 0;
  }
  const std::string suffix = to_upper(text.substr(length, name_length(text.substr(length))));
  if (std::ranges::contains(std::array<std::string_view, 6>{"", "Y", "S", "L", "D", "BD"}, suffix)) {
    return length + suffix.size();
  }
  // `2020_logs.page` is a name and its member, but in `1.5x` the x is an alias.
  return length + suffix.size() == name_length(text) ? 0 : length;
}

bool starts_octal_escape(std::string_view text) {
  return text.size() > 3 && (text[1] == '0' || text[1] == '1') && text.substr(2, 2).find_first_not_of("01234567") > 1;
}

/// Rewrites the escapes in which Hive differs from Java, so that Java's rules can do the rest.
std::string decode_string(std::string_view content) {
  std::string java;
  while (!content.empty()) {
    size_t length = content[0] == '\\' ? 2 : 1;
    if (length == 2 && starts_octal_escape(content)) {
      java += fmt::format("\\u{:04x}", ((content[1] - '0') * 64) + ((content[2] - '0') * 8) + (content[3] - '0'));
      length = 4;
    } else {
      constexpr auto escapes = std::to_array<Pair>(
          {{"\\0", "\\u0000"}, {"\\Z", "\\u001a"}, {"\\f", "f"}, {"\\%", "\\\\%"}, {"\\_", "\\\\_"}});
      const auto* escape = std::ranges::find(escapes, content.substr(0, length), &Pair::from);
      java += escape != escapes.end() ? escape->to : content.substr(0, length);
    }
    content.remove_prefix(length);
  }
  return unescape(java);
}

class Lexer {
 public:
  explicit Lexer(const MappedText& source) : source_{source}, rest_{source.text()} {}

  std::vector<Token> run() {
    for (rest_ = skip_blanks(rest_); !rest_.empty(); rest_ = skip_blanks(rest_)) {
      read_token();
    }
    take(TokenKind::symbol, 0).key = ";";
    take(TokenKind::end, 0);
    return std::move(tokens_);
  }

 private:
  Token& take(TokenKind kind, size_t length) {
    const std::string_view written = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return tokens_.emplace_back(Token{.kind = kind, .written = written, .span = source_.span(written)});
  }

  [[noreturn]] void reject(std::string_view part, std::string message, std::string_view hint = {}) const {
    throw Error{Diagnostic{.message = std::move(message), .span = source_.span(part), .hint = std::string{hint}}};
  }

  [[nodiscard]] bool starts_number() const {
    if (is_digit(rest_[0])) {
      return tokens_.empty() || tokens_.back().key != ".";
    }
    const bool touches_name = !tokens_.empty() && tokens_.back().written.end() == rest_.begin() &&
                              (tokens_.back().kind != TokenKind::symbol || is_any_of(tokens_.back(), {")", "]"}));
    return rest_[0] == '.' && digits_length(rest_.substr(1)) > 0 && !touches_name;
  }

  void read_token() {
    if (const size_t digits = starts_number() ? number_length(rest_) : 0) {
      Token& number = take(TokenKind::number, digits);
      number.text = to_upper(number.written);
    } else if (const size_t letters = name_length(rest_)) {
      read_word(letters);
    } else if (rest_[0] == '\'' || rest_[0] == '"') {
      read_string();
    } else if (rest_[0] == '`') {
      read_quoted_name();
    } else {
      read_symbol();
    }
  }

  void read_word(size_t length) {
    const bool is_member = !tokens_.empty() && tokens_.back().key == ".";
    Token& word = take(TokenKind::name, length);
    word.text = to_lower(word.written);
    // What follows a dot is a name, however it is spelt.
    word.key = is_member ? "" : to_upper(word.written);
    word.kind = std::ranges::binary_search(keywords, word.key) ? TokenKind::keyword : TokenKind::name;
  }

  void read_string() {
    const size_t length = quoted_length(rest_);
    if (length == 0) {
      reject(first_line(rest_), "this string is not closed");
    }
    Token& string = take(TokenKind::string, length);
    string.text = decode_string(string.written.substr(1, length - 2));
  }

  /// Two backticks stand for one.
  void read_quoted_name() {
    std::string name;
    size_t length = 0;
    while (const size_t piece = rest_.substr(length).starts_with('`') ? quoted_length(rest_.substr(length)) : 0) {
      name += length == 0 ? rest_.substr(1, piece - 2) : rest_.substr(length, piece - 1);
      length += piece;
    }
    if (name.empty()) {
      reject(first_line(rest_), length == 0 ? "this name has no closing backtick" : "a name cannot be empty");
    }
    take(TokenKind::backticks, length).text = to_lower(name);
  }

  void read_symbol() {
    if (rest_.starts_with("/*")) {
      reject(rest_.substr(0, 2), "this comment is not closed");
    }
    if (rest_.starts_with("${")) {
      const std::string_view line = first_line(rest_);
      const std::string_view variable = line.substr(0, std::min(line.find('}'), line.size()) + 1);
      reject(variable, fmt::format("the variable {} has no value", quote(variable)),
             "--hivevar x=1 or SET hivevar:x=1 gives ${x}, and --hiveconf x=1 or SET x=1 gives ${hiveconf:x}");
    }
    const auto starts_rest = [&](const Pair& pair) { return rest_.starts_with(pair.from); };
    if (const auto* symbol = std::ranges::find_if(long_symbols, starts_rest); symbol != long_symbols.end()) {
      take(TokenKind::symbol, symbol->from.size()).key = symbol->to;
      return;
    }
    const auto* slip = std::ranges::find_if(slips, starts_rest);
    if (slip != slips.end()) {
      reject(rest_.substr(0, slip->from.size()), "unexpected " + quote(slip->from), slip->to);
    }
    const std::string_view character = rest_.substr(0, utf8::character_size(rest_[0]));
    if (!short_symbols.contains(rest_[0])) {
      reject(character, "unexpected " + quote(character));
    }
    take(TokenKind::symbol, 1).key = character;
  }

  const MappedText& source_;
  std::string_view rest_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenise(const MappedText& statement) {
  return Lexer{statement}.run();
}

}  // namespace trotter::hive
