#include "lang/pig/syntax/expectations.hpp"

#include <algorithm>
#include <utility>

#include "runtime/text/script_text.hpp"

namespace trotter::pig {
namespace {

bool is_keyword(std::string_view what) {
  return what[0] >= 'A' && what[0] <= 'Z';
}

std::string describe(const Token& token) {
  if (token.kind == TokenKind::end) {
    return "the end of the script";
  }
  if (token.written.empty()) {
    return "the end of the statement";
  }
  return token.kind == TokenKind::string ? "the string " + quote(token.text) : quote(token.written);
}

bool starts_line(const Token& token, const Token& previous) {
  return std::string_view{previous.written.data(), token.written.data()}.contains('\n');
}

Span just_after(Span span) {
  span.offset += std::exchange(span.length, 0);
  return span;
}

std::string not_a_name(const Token& keyword) {
  return fmt::format("{} is a keyword, so it cannot be a name", quote(keyword.written));
}

}  // namespace

void Expectations::note(const Token* at, Attempt attempt) {
  if (at > furthest_) {
    furthest_ = at;
    attempts_.clear();
  }
  if (at == furthest_) {
    attempts_.push_back(attempt);
  }
}

void Expectations::summarise(const Token* at, size_t kept, std::string_view phrase) {
  for (size_t i = kept; i < count_at(at); ++i) {
    attempts_[i].listed = false;
  }
  note(at, {phrase});
}

Diagnostic Expectations::diagnose() const {
  const std::vector<Token>& tokens = statement_.tokens;
  const Token& found = *furthest_;
  const bool is_first = &found == tokens.data();
  if (found.kind == TokenKind::end && statement_.fault) {
    return *statement_.fault;
  }
  if (found.kind == TokenKind::multiline_string) {
    return {.message = "this string is not closed on its line", .span = found.span};
  }
  if (tokens[0].kind == TokenKind::keyword && tokens[1].key == "=") {
    return {.message = not_a_name(tokens[0]), .span = tokens[0].span};
  }
  const bool may_start_statement = found.kind <= TokenKind::keyword && suggest_keyword().empty();
  if (!is_first && tried(";") &&
      (found.kind == TokenKind::end || found.key == "}" ||
       (may_start_statement && starts_line(found, furthest_[-1])))) {
    return {.message = "missing ';' at the end of the statement", .span = just_after(furthest_[-1].span)};
  }
  return {.message = fmt::format("expected {} but found {}", list(), describe(found)),
          .span = found.written.empty() && !is_first ? just_after(furthest_[-1].span) : found.span,
          .hint = hint()};
}

bool Expectations::tried(std::string_view what) const {
  return std::ranges::contains(attempts_, what, &Attempt::what);
}

std::string Expectations::list() const {
  std::vector<std::string> items;
  for (const auto& [what, listed] : attempts_) {
    std::string item = script_text::is_letter(what[0]) ? std::string{what} : quote(what);
    if (listed && !std::ranges::contains(items, item)) {
      items.push_back(std::move(item));
    }
  }
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    text += (i == 0 ? "" : i + 1 == items.size() ? " or " : ", ") + items[i];
  }
  return text;
}

std::string Expectations::suggest_keyword() const {
  // A short name is near to every short keyword, and one before `=` starts the next statement.
  if (furthest_->kind != TokenKind::name || furthest_->written.size() < 2 || furthest_[1].key == "=") {
    return "";
  }
  std::vector<std::string> candidates;
  for (const Attempt& attempt : attempts_) {
    if (is_keyword(attempt.what)) {
      candidates.emplace_back(attempt.what);
    }
  }
  if (furthest_ == statement_.tokens.data()) {
    for (const std::string_view command : command_names()) {
      candidates.emplace_back(command);
    }
  }
  return suggest_spelling(furthest_->written, candidates);
}

std::string Expectations::hint() const {
  const Token& found = *furthest_;
  const bool is_first = &found == statement_.tokens.data();
  if (found.key == "=" && tried("==")) {
    return "write == to compare";
  }
  if (found.key == "?" || found.key == "==" || found.key == "IS" || found.key == "<" || found.key == ">") {
    return "a condition that gives a value goes in parentheses, as in (x > 0 ? x : 0)";
  }
  if (is_first && found.key == "#") {
    return "comments start with --";
  }
  if (found.key == "FLATTEN" && tried(phrase::expression)) {
    return "FLATTEN applies only to a whole item of GENERATE";
  }
  if (found.kind == TokenKind::keyword && (tried(phrase::alias) || tried(phrase::field) || tried(phrase::expression))) {
    return not_a_name(found);
  }
  if (is_first && found.kind == TokenKind::name && furthest_[1].kind == TokenKind::keyword) {
    return fmt::format("is '=' missing after {}?", quote(found.written));
  }
  return suggest_keyword();
}

}  // namespace trotter::pig
