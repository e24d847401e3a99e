#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/memory/bytes.hpp"

// How row_codec.hpp lays out each value of a row:
// - A fixed slot is a byte that is 1 for null, then the slot, which is zero for null.
// - Text is a count and the bytes. A range is a count and the elements.
// - A tuple is a byte that is 1 for null, then its fields.
// A count is 0 for null and otherwise the size plus one: one byte, or 255 and then four.

namespace trotter::row_format {

constexpr size_t longest_count = 5;

inline char* write_count(char* to, size_t size, bool is_null) {
  const auto count = static_cast<uint32_t>(size + !is_null);
  if (count < 255) [[likely]] {
    return store(to, static_cast<uint8_t>(count));
  }
  return store(store(to, uint8_t{255}), count);
}

inline uint32_t read_count(const char*& from) {
  const auto count = static_cast<uint8_t>(*from++);
  if (count < 255) [[likely]] {
    return count;
  }
  from += 4;
  return load<uint32_t>(from - 4);
}

/// The first value of a row, which must be text and not null.
inline std::string_view leading_text(const char* row) {
  const size_t size = read_count(row) - 1;
  return {row, size};
}

}  // namespace trotter::row_format
