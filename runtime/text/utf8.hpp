#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/memory/arena.hpp"

// UTF-8 text seen as Java sees it: a sequence of UTF-16 units. Nothing here reads past the end of its text, and
// everything but `is_ascii`, `is_valid` and `repair` requires valid UTF-8.

namespace trotter::utf8 {

bool is_ascii(std::string_view text);
bool is_valid(std::string_view text);

/// `text` itself if it is valid. Otherwise a copy in `arena`, with U+FFFD wherever Java's decoder puts one.
std::string_view repair(std::string_view text, Arena& arena);

constexpr bool is_continuation(char byte) {
  return (byte & 0xC0) == 0x80;
}

/// The bytes in the character that starts with `lead`.
constexpr size_t character_size(char lead) {
  const auto byte = static_cast<uint8_t>(lead);
  return 1 + (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0);
}

/// Removes the first character of `text`, which must not be empty, and returns it.
char32_t take_character(std::string_view& text);

/// Writes up to four bytes and returns their end. Half of a surrogate pair becomes `?`, as Java writes it.
char* encode(char32_t character, char* out);

/// What Java's `String.length` gives.
size_t utf16_length(std::string_view text);

/// The byte offset of the first character that starts at or after UTF-16 unit `units`, or else the text's size.
size_t utf16_offset(std::string_view text, size_t units);

/// UTF-16 units [begin, end), both clamped to the text. It points into `text`, unless it cuts a surrogate pair: then
/// it is a copy with `?` for each half.
std::string_view utf16_slice(std::string_view text, size_t begin, size_t end, Arena& arena);

/// Negative, zero or positive, in the order of Java's `String.compareTo`.
int compare_utf16(std::string_view a, std::string_view b);

}  // namespace trotter::utf8
