#include "storage/codec/snappy_block.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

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

/// Takes the usual elements, which are short and do not overlap their source, with no branch on their kind.
void expand_usual(Cursor& cursor) {
  constexpr ptrdiff_t margin = 64;
  auto [from, from_end, start, to, to_end] = cursor;
  while (from_end - from > margin && to_end - to >= margin) {
    const size_t byte = static_cast<uint8_t>(*from);
    const Tag tag = tags[byte];
    const size_t kind = byte % 4;
    // All ones for a literal. The next element's place depends on no table, since that is what limits the speed.
    const auto literal = static_cast<size_t>(static_cast<ptrdiff_t>(kind - 1) >> 63);
    const size_t distance = (load<uint32_t>(from + 1) & tag.distance_mask) | tag.distance_high;
    if (kind == 3 || tag.length == 0 || (distance | literal) < tag.length || distance > static_cast<size_t>(to - start))
        [[unlikely]] {
      break;
    }
    const char* const sources[] = {to - distance, from + 1};
    const char* const source = sources[literal & 1];
    // A length of 1 copies the whole first step, without the test that an empty text would need.
    copy_padded(to, {source, 1});
    if (tag.length > 32) {
      copy_padded(to + 32, {source + 32, 1});
    }
    to += tag.length;
    from += (((byte >> 2) + 1) & literal) + kind + 1;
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
