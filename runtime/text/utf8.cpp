#include "runtime/text/utf8.hpp"

#include <simdjson.h>

#include <algorithm>

#include "runtime/memory/bytes.hpp"
#include "runtime/text/search.hpp"

namespace trotter::utf8 {
namespace {

constexpr uint64_t high_bits = 0x8080'8080'8080'8080;

bool is_ascii_word(std::string_view text, size_t at) {
  return at + 8 <= text.size() && (load<uint64_t>(text.data() + at) & high_bits) == 0;
}

size_t units_of(char byte) {
  return !is_continuation(byte) + (static_cast<uint8_t>(byte) >= 0xF0);
}

/// The sum of `units_of` for eight bytes.
size_t units_in_word(std::string_view text, size_t at) {
  const auto word = load<uint64_t>(text.data() + at);
  const uint64_t starts = (~word | word << 1) & high_bits;
  const uint64_t pairs = word & word << 1 & word << 2 & word << 3 & high_bits;
  return ((starts >> 7) + (pairs >> 7)) * (high_bits >> 7) >> 56;
}

struct Sequence {
  size_t size;
  bool valid;
};

/// The character at the start of `text`, which is not ASCII, or else the bytes that Java replaces with one U+FFFD.
Sequence first_sequence(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0xC2 || lead > 0xF4 || text.size() < 2) {
    return {1, false};
  }
  const auto second = static_cast<uint8_t>(text[1]);
  const uint8_t lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const uint8_t highest = lead == 0xF4 ? 0x8F : 0xBF;
  if (second < lowest || second > highest) {
    return {1, false};
  }
  const size_t wanted = character_size(text[0]);
  size_t size = 2;
  while (size < wanted && size < text.size() && is_continuation(text[size])) {
    ++size;
  }
  const bool surrogate = lead == 0xED && second >= 0xA0;
  return {size, size == wanted && !surrogate};
}

size_t valid_prefix_size(std::string_view text) {
  size_t at = 0;
  while (at < text.size()) {
    if (is_ascii_word(text, at)) {
      at += 8;
    } else if (static_cast<uint8_t>(text[at]) < 0x80) {
      ++at;
    } else if (const Sequence sequence = first_sequence(text.substr(at)); sequence.valid) {
      at += sequence.size;
    } else {
      break;
    }
  }
  return at;
}

struct Position {
  size_t offset;
  /// The unit asked for is the second half of the character that ends at `offset`.
  bool inside_pair;
};

Position seek(std::string_view text, size_t units) {
  size_t at = 0;
  size_t passed = 0;
  for (; at + 8 <= text.size() && passed + units_in_word(text, at) < units; at += 8) {
    passed += units_in_word(text, at);
  }
  while (at < text.size() && is_continuation(text[at])) {
    ++at;
  }
  for (; passed < units && at < text.size(); at += character_size(text[at])) {
    passed += units_of(text[at]);
  }
  return {at, passed > units};
}

}  // namespace

bool is_ascii(std::string_view text) {
  uint64_t seen = 0;
  if (text.size() < 8) {
    for (const char byte : text) {
      seen |= static_cast<uint8_t>(byte);
    }
  } else {
    for (size_t at = 0; at + 8 < text.size(); at += 8) {
      seen |= load<uint64_t>(text.data() + at);
    }
    seen |= load<uint64_t>(text.data() + text.size() - 8);
  }
  return (seen & high_bits) == 0;
}

bool is_valid(std::string_view text) {
  constexpr size_t worth_a_vector = 24;
  return text.size() >= worth_a_vector ? simdjson::validate_utf8(text)
                                       : is_ascii(text) || valid_prefix_size(text) == text.size();
}

std::string_view repair(std::string_view text, Arena& arena) {
  if (is_valid(text)) {
    return text;
  }
  char* const start = arena.allocate(text.size() * 3);
  char* out = start;
  while (!text.empty()) {
    const size_t valid = valid_prefix_size(text);
    out += text.copy(out, valid);
    text.remove_prefix(valid);
    if (!text.empty()) {
      out = encode(0xFFFD, out);
      text.remove_prefix(first_sequence(text).size);
    }
  }
  arena.trim(out);
  return {start, out};
}

char32_t take_character(std::string_view& text) {
  const size_t size = character_size(text[0]);
  char32_t character = static_cast<uint8_t>(text[0]) & (size == 1 ? 0x7F : 0x7F >> size);
  for (size_t i = 1; i < size; ++i) {
    character = character << 6 | (text[i] & 0x3F);
  }
  text.remove_prefix(size);
  return character;
}

char* encode(char32_t character, char* out) {
  if (character >= 0xD800 && character <= 0xDFFF) {
    character = '?';
  }
  if (character < 0x80) {
    *out = static_cast<char>(character);
    return out + 1;
  }
  const int size = 2 + (character >= 0x800) + (character >= 0x10000);
  for (int i = size - 1; i > 0; --i, character >>= 6) {
    out[i] = static_cast<char>(0x80 | (character & 0x3F));
  }
  out[0] = static_cast<char>(0xFF00 >> size | character);
  return out + size;
}

size_t utf16_length(std::string_view text) {
  // Continuation bytes start no unit, and the first of four bytes starts two.
  return text.size() - count_bytes(text, 0x80, 0x40) + count_bytes(text, 0xF0, 0x10);
}

size_t utf16_offset(std::string_view text, size_t units) {
  return seek(text, units).offset;
}

std::string_view utf16_slice(std::string_view text, size_t begin, size_t end, Arena& arena) {
  const Position from = seek(text, begin);
  text.remove_prefix(from.offset);
  if (end <= begin) {
    return text.substr(0, 0);
  }
  const Position to = seek(text, end - begin - from.inside_pair);
  const std::string_view whole = text.substr(0, to.inside_pair ? to.offset - 4 : to.offset);
  if (!from.inside_pair && !to.inside_pair) {
    return whole;
  }
  const size_t size = from.inside_pair + whole.size() + to.inside_pair;
  char* const start = arena.allocate(size);
  start[0] = start[size - 1] = '?';
  whole.copy(start + from.inside_pair, whole.size());
  return {start, size};
}

int compare_utf16(std::string_view a, std::string_view b) {
  const size_t shared = std::min(a.size(), b.size());
  size_t at = 0;
  while (at + 8 <= shared && load<uint64_t>(a.data() + at) == load<uint64_t>(b.data() + at)) {
    at += 8;
  }
  while (at < shared && a[at] == b[at]) {
    ++at;
  }
  if (at == shared) {
    return (a.size() > b.size()) - (a.size() < b.size());
  }
  // Byte order is UTF-16 order, except that U+E000 to U+FFFF come after the surrogate pairs.
  const auto rank = [](char byte) {
    const int value = static_cast<uint8_t>(byte);
    return value == 0xEE || value == 0xEF ? value + 0x100 : value;
  };
  return rank(a[at]) - rank(b[at]);
}

}  // namespace trotter::utf8
