#include "lang/pig/syntax/slips.hpp"

#include "lang/pig/syntax/lexer.hpp"

namespace trotter::pig {
namespace {

std::string not_a_name(const Token& keyword) {
  return fmt::format("{} is a keyword, so it cannot be a name", quote(keyword.written));
}

std::string suggest_keyword(const Expectations& expectations) {
  // A name before `=` starts the next statement.
  const Token* found = &expectations.found();
  if (found->kind != TokenKind::name || found[1].key == "=") {
    return "";
  }
  return expectations.suggest_keyword(command_names());
}

std::string hint(const Expectations& expectations) {
  const Token& found = expectations.found();
  const bool is_first = expectations.is_at_start();
  if (found.key == "=" && expectations.tried("==")) {
    return "write == to compare";
  }
  if (found.key == "?" || found.key == "==" || found.key == "IS" || found.key == "<" || found.key == ">") {
    return "a condition that gives a value goes in parentheses, as in (x > 0 ? x : 0)";
  }
  if (is_first && found.key == "#") {
    return "comments start with --";
  }
  if (found.key == "FLATTEN" && expectations.tried(phrase::expression)) {
    return "FLATTEN applies only to a whole item of GENERATE";
  }
  if (found.kind == TokenKind::keyword && (expectations.tried(phrase::alias) || expectations.tried(phrase::field) ||
                                           expectations.tried(phrase::expression))) {
    return not_a_name(found);
  }
  if (is_first && found.kind == TokenKind::name && (&found)[1].kind == TokenKind::keyword) {
    return fmt::format("is '=' missing after {}?", quote(found.written));
  }
  return suggest_keyword(expectations);
}

}  // namespace

Diagnostic diagnose(const TokenList& statement, const Expectations& expectations) {
  const std::vector<Token>& tokens = statement.tokens;
  const Token& found = expectations.found();
  if (found.kind == TokenKind::end && statement.fault) {
    return *statement.fault;
  }
  if (found.kind == TokenKind::multiline_string) {
    return {.message = "this string is not closed on its line", .span = found.span};
  }
  if (tokens[0].kind == TokenKind::keyword && tokens[1].key == "=") {
    return {.message = not_a_name(tokens[0]), .span = tokens[0].span};
  }
  const bool may_start_statement = is_word(found) && suggest_keyword(expectations).empty();
  if (!expectations.is_at_start() && expectations.tried(";") &&
      (found.kind == TokenKind::end || found.key == "}" || (may_start_statement && expectations.is_on_new_line()))) {
    return expectations.missing_semicolon();
  }
  return expectations.mismatch(hint(expectations));
}

}  // namespace trotter::pig
