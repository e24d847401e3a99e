#pragma once

#include <cstddef>
#include <string_view>

// SIMD passes over text that may be long. None needs padding.

namespace trotter {

/// As `text.find(wanted, from)`. That stops at each first byte, which is slow for letters of most alphabets.
size_t find_text(std::string_view text, std::string_view wanted, size_t from = 0);

inline bool contains_text(std::string_view text, std::string_view wanted) {
  return find_text(text, wanted) != std::string_view::npos;
}

/// Whether UTF-8 text holds a character that a Java pattern's `.` does not match.
bool has_line_break(std::string_view text);

/// How many bytes lie from `least` to `least + count - 1`.
size_t count_bytes(std::string_view text, unsigned char least, unsigned char count);

}  // namespace trotter
