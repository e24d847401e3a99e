#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "storage/sequence/encoding.hpp"

// Avro's numbers and text. A number is zigzag-coded, and then written seven bits to a byte, lowest first.

namespace trotter::avro {

using sequence::Cursor;
using sequence::Malformed;
using sequence::reject;

constexpr size_t longest_long = 10;

/// The bytes must be padded.
[[gnu::always_inline]] inline int64_t take_long(Cursor& bytes) {
  const char* start = bytes.rest().data();
  auto bits = load<uint64_t>(start);
  const uint64_t stops = ~bits & 0x8080'8080'8080'8080;
  size_t size = std::countr_zero(stops) / 8 + 1;
  // Close the gaps between the groups of seven bits, with no branch on how many there are.
  bits &= stops ^ (stops - 1);
  bits = (bits & 0x007F'007F'007F'007F) | (bits & 0x7F00'7F00'7F00'7F00) >> 1;
  bits = (bits & 0x0000'3FFF'0000'3FFF) | (bits & 0x3FFF'0000'3FFF'0000) >> 2;
  bits = (bits & 0x0000'0000'0FFF'FFFF) | (bits & 0x0FFF'FFFF'0000'0000) >> 4;
  if (stops == 0) [[unlikely]] {
    const auto last = load<uint16_t>(start + 8);
    bits |= uint64_t{last & 0x7FU} << 56;
    if ((last & 0x80) != 0) {
      bits |= uint64_t{last} >> 8 << 63;
      if (++size <= bytes.rest().size() && last >> 8 > 1) {
        reject("a number is too long");
      }
    }
  }
  bytes.take(size);
  return static_cast<int64_t>(bits >> 1 ^ -(bits & 1));
}

/// The same for a length or a union's branch, which most often takes one byte.
[[gnu::always_inline]] inline size_t take_size(Cursor& bytes) {
  const auto first = load<uint8_t>(bytes.rest().data());
  if ((first & 0x81) != 0) [[unlikely]] {
    return take_long(bytes);
  }
  bytes.take(1);
  return first >> 1;
}

[[gnu::always_inline]] inline std::string_view take_bytes(Cursor& bytes) {
  return bytes.take(take_size(bytes));
}

/// Throws Malformed if that many values cannot be in those bytes. Only values such as null take none.
inline size_t checked_count(uint64_t count, const Cursor& bytes) {
  if (count > bytes.rest().size() + (64 << 10)) {
    reject("a count is greater than the data that follows it", bytes.rest().end());
  }
  return count;
}

/// Calls `take_item` for each item of an array or map. They come in runs, each of which may also give its size.
template <class TakeItem>
void take_items(Cursor& bytes, TakeItem take_item) {
  while (const int64_t run = take_long(bytes)) {
    if (run < 0) {
      take_long(bytes);
    }
    for (size_t left = checked_count(run < 0 ? -static_cast<uint64_t>(run) : run, bytes); left > 0; --left) {
      take_item();
    }
  }
}

/// Returns the end of what it wrote, and may overwrite `longest_long` bytes.
[[gnu::always_inline]] inline char* put_long(char* to, int64_t value) {
  auto bits = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
  if (bits >> 56 != 0) [[unlikely]] {
    for (; bits > 0x7F; bits >>= 7) {
      *to++ = static_cast<char>(bits | 0x80);
    }
    return store(to, static_cast<uint8_t>(bits));
  }
  const int more = (static_cast<int>(std::bit_width(bits | 1)) - 1) / 7;
  bits = (bits & 0x0000'0000'0FFF'FFFF) | (bits << 4 & 0x0FFF'FFFF'0000'0000);
  bits = (bits & 0x0000'3FFF'0000'3FFF) | (bits << 2 & 0x3FFF'0000'3FFF'0000);
  bits = (bits & 0x007F'007F'007F'007F) | (bits << 1 & 0x7F00'7F00'7F00'7F00);
  store(to, bits | (0x8080'8080'8080'8080 & ((1ULL << 8 * more) - 1)));
  return to + more + 1;
}

/// The same for a length or a union's branch.
[[gnu::always_inline]] inline char* put_size(char* to, size_t size) {
  return size < 64 ? store(to, static_cast<uint8_t>(size << 1)) : put_long(to, static_cast<int64_t>(size));
}

inline void append_long(int64_t value, ByteBuffer& out) {
  out.commit(put_long(out.reserve(longest_long), value));
}

inline void append_bytes(std::string_view bytes, ByteBuffer& out) {
  append_long(std::ssize(bytes), out);
  out.append(bytes);
}

}  // namespace trotter::avro
