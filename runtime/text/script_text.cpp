#include "runtime/text/script_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>

#include "runtime/text/utf8.hpp"

namespace trotter::script_text {
namespace {

constexpr size_t unit_escape_length = std::string_view{"\\u0000"}.size();

std::string_view skip_any(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view skip_comments_and(std::string_view text, std::string_view characters) {
  text = skip_any(text, characters);
  while (const size_t length = comment_length(text)) {
    text = skip_any(text.substr(length), characters);
  }
  return text;
}

/// The UTF-16 unit of the `\uXXXX` that starts `text`.
std::optional<char32_t> escaped_unit(std::string_view text) {
  uint32_t unit = 0;
  if (!text.starts_with("\\u") || text.size() < unit_escape_length) {
    return std::nullopt;
  }
  const char* end = text.data() + unit_escape_length;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? std::optional<char32_t>{unit} : std::nullopt;
}

std::string flip_case(std::string_view text, char first, char last) {
  std::string flipped{text};
  for (char& byte : flipped) {
    byte ^= byte >= first && byte <= last ? ' ' : 0;
  }
  return flipped;
}

}  // namespace

size_t digits_length(std::string_view text) {
  return std::ranges::find_if_not(text, is_digit) - text.begin();
}

size_t word_length(std::string_view text) {
  const auto in_word = [](char byte) { return is_letter(byte) || is_digit(byte) || byte == '_'; };
  return text.empty() || is_digit(text[0]) ? 0 : std::ranges::find_if_not(text, in_word) - text.begin();
}

size_t qualified_name_length(std::string_view text) {
  size_t length = word_length(text);
  while (length > 0 && text.substr(length).starts_with("::") && word_length(text.substr(length + 2)) > 0) {
    length += 2 + word_length(text.substr(length + 2));
  }
  return length;
}

size_t comment_length(std::string_view text) {
  if (text.starts_with("--")) {
    return first_line(text).size();
  }
  const size_t close = text.starts_with("/*") ? text.find("*/", 2) : std::string_view::npos;
  return close == std::string_view::npos ? 0 : close + 2;
}

size_t quoted_length(std::string_view text) {
  if (text.empty() || !std::string_view{"'\"`"}.contains(text[0])) {
    return 0;
  }
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) {
      return i + 1;
    }
    i += text[i] == '\\' && text[0] != '`';
  }
  return 0;
}

std::string_view skip_blanks(std::string_view text) {
  return skip_comments_and(text, blanks);
}

std::string_view skip_within_line(std::string_view text) {
  return skip_comments_and(text, " \t");
}

std::string_view skip_spaces(std::string_view text) {
  return skip_any(text, " \t");
}

std::string_view trim_blanks(std::string_view text) {
  text = skip_any(text, blanks);
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view first_line(std::string_view text) {
  return text.substr(0, text.find_first_of("\r\n"));
}

std::string to_upper(std::string_view text) {
  return flip_case(text, 'a', 'z');
}

std::string to_lower(std::string_view text) {
  return flip_case(text, 'A', 'Z');
}

std::string unescape(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    if (std::optional<char32_t> character = escaped_unit(text)) {
      text.remove_prefix(unit_escape_length);
      const char32_t low = escaped_unit(text).value_or(0);
      if ((*character & 0xFC00) == 0xD800 && (low & 0xFC00) == 0xDC00) {
        character = 0x10000 + ((*character & 0x3FF) << 10) + (low & 0x3FF);
        text.remove_prefix(unit_escape_length);
      }
      std::array<char, 4> bytes{};
      decoded.append(bytes.data(), utf8::encode(*character, bytes.data()));
    } else if (text[0] == '\\' && text.size() > 1) {
      const size_t control = std::string_view{"tnrbf"}.find(text[1]);
      decoded += control == std::string_view::npos ? text[1] : "\t\n\r\b\f"[control];
      text.remove_prefix(2);
    } else {
      decoded += text[0];
      text.remove_prefix(1);
    }
  }
  return decoded;
}

}  // namespace trotter::script_text
