#include "storage/codec/snappy_block.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "runtime/memory/bytes.hpp"

namespace trotter {
namespace {

/// What the first byte of an element says. An element is literal bytes, or a copy of earlier output.
struct Tag {
  /// Picks the low bits of a copy's distance from the bytes that follow.
  uint32_t distance_mask;
  uint16_t distance_high;
  /// For a literal whose length follows, it is 0.
  uint8_t length;
  /// The bytes that follow it, before any literal ones.
  uint8_t extra;
};

constexpr unsigned longest_short_literal = 60;

constexpr auto tags = [] {
  std::array<Tag, 256> table{};
  for (unsigned byte = 0; Tag& tag : table) {
    const auto length = static_cast<uint8_t>((byte >> 2) + 1);
    const auto length_bytes = static_cast<uint8_t>(length - longest_short_literal);
    switch (byte % 4) {
      case 0: tag = length <= longest_short_literal ? Tag{0, 0, length, 0} : Tag{0, 0, 0, length_bytes}; break;
      case 1: tag = {0xFF, static_cast<uint16_t>(byte >> 5 << 8), static_cast<uint8_t>((byte >> 2) % 8 + 4), 1}; break;
      case 2: tag = {0xFFFF, 0, length, 2}; break;
      default: tag = {~0U, 0, length, 4};
    }
    ++byte;
  }
  return table;
}();

struct Cursor {
  const char* from;
  const char* from_end;
  char* start;
  char* to;
  char* to_end;
};

void copy_16(char* to, const char* from) {
  store(to, load<WordPair>(from));
}

/// Takes the usual elements: a short literal or none, and then a copy that does not overlap its source. Two literals
/// hardly ever follow each other, so no branch depends on an element's kind.
void expand_usual(Cursor& cursor) {
  constexpr ptrdiff_t margin = 160;
  auto [from, from_end, start, to, to_end] = cursor;
  if (from_end - from <= margin || to_end - to <= margin) {
    return;
  }
  for (from_end -= margin, to_end -= margin; from < from_end && to < to_end;) {
    const size_t first = static_cast<uint8_t>(*from);
    const size_t is_literal = first % 4 == 0;
    const size_t literal = ((first >> 2) + 1) & -is_literal;
    copy_16(to, from + 1);
    if (literal > 16) [[unlikely]] {
      if (literal > longest_short_literal) {
        break;
      }
      copy_padded(to + 16, {from + 17, literal - 16});
    }
    to += literal;
    from += literal + is_literal;

    const size_t second = static_cast<uint8_t>(*from);
    const Tag& tag = tags[second];
    const size_t length = tag.length;
    // A literal's distance is 0, which stops the loop too.
    const size_t distance = (load<uint32_t>(from + 1) & tag.distance_mask) | tag.distance_high;
    if (distance < length || distance - 1 >= static_cast<size_t>(to - start) || second % 4 == 3) [[unlikely]] {
      break;
    }
    copy_padded(to, {to - distance, 1});
    if (length > 32) {
      copy_padded(to + 32, {to - distance + 32, 1});
    }
    to += length;
    from += second % 4 + 1;
  }
  cursor.from = from;
  cursor.to = to;
}

bool expand_one(Cursor& cursor) {
  auto& [from, from_end, start, to, to_end] = cursor;
  const Tag tag = tags[static_cast<uint8_t>(*from++)];
  const size_t following = load<uint32_t>(from) & ((uint64_t{1} << 8 * tag.extra) - 1);
  const size_t length = tag.length == 0 ? following + 1 : tag.length;
  if (tag.extra > from_end - from || length > static_cast<size_t>(to_end - to)) {
    return false;
  }
  from += tag.extra;
  if (tag.distance_mask == 0) {
    if (length > static_cast<size_t>(from_end - from)) {
      return false;
    }
    std::memcpy(to, from, length);
    from += length;
    to += length;
    return true;
  }
  const size_t distance = following | tag.distance_high;
  if (distance == 0 || distance > static_cast<size_t>(to - start)) {
    return false;
  }
  // A source that overlaps is a pattern, of which each step has twice as much to copy.
  const char* const source = to - distance;
  for (char* const end = to + length; to < end;) {
    to = copy_padded(to, {source, static_cast<size_t>(std::min<ptrdiff_t>(to - source, end - to))});
  }
  return true;
}

}  // namespace

bool expand_snappy(std::string_view block, ByteBuffer& out) {
  size_t size = 0;
  for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
    if (block.empty() || shift > 32) {
      return false;
    }
    byte = static_cast<uint8_t>(block[0]);
    block.remove_prefix(1);
    size |= size_t{byte & 0x7F} << shift;
  }
  // At best three bytes stand for 64.
  if (size > block.size() * 22) {
    return false;
  }
  char* const start = out.reserve(size);
  Cursor cursor{block.data(), block.data() + block.size(), start, start, start + size};
  while (cursor.from != cursor.from_end) {
    expand_usual(cursor);
    if (!expand_one(cursor)) {
      return false;
    }
  }
  out.commit(cursor.to);
  return cursor.to == cursor.to_end;
}

}  // namespace trotter
