#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// The small pieces that scripts, schemas and property files are made of. Each `_length` measures one at the start
/// of `text`, and gives 0 if there is none or it is not closed.
namespace trotter::script_text {

inline constexpr std::string_view blanks = " \t\f\r\n";

constexpr bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}
constexpr bool is_letter(char byte) {
  return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

size_t digits_length(std::string_view text);
/// Letters, digits and underscores, where the first is not a digit.
size_t word_length(std::string_view text);
/// Words joined by `::`.
size_t qualified_name_length(std::string_view text);
/// `-- to the end of the line` or `/* ... */`.
size_t comment_length(std::string_view text);
/// Text in single quotes, double quotes or backticks. Within quotes, a backslash hides the next character.
size_t quoted_length(std::string_view text);

/// What follows any blanks and comments.
std::string_view skip_blanks(std::string_view text);
/// What follows any spaces and tabs.
std::string_view skip_spaces(std::string_view text);
/// What follows any spaces, tabs and comments, but no line end outside a comment.
std::string_view skip_within_line(std::string_view text);
std::string_view trim_blanks(std::string_view text);
/// Without its line end.
std::string_view first_line(std::string_view text);

/// Changes ASCII letters only.
std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);

/// Decodes Java's `\t`, `\n`, `\r`, `\b`, `\f` and `\uXXXX`. Any other character after a backslash stands for itself.
std::string unescape(std::string_view text);

}  // namespace trotter::script_text
