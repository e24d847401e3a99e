#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

// Word-at-a-time access to bytes. "Padded" text may be read 32 bytes past its end, as all text in vectors may.

namespace trotter {

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  return value;
}

/// Returns the end of what it wrote.
template <class T>
char* store(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

/// Copies padded text, and may overwrite 32 bytes past the end that it returns.
inline char* copy_padded(char* to, std::string_view text) {
  using Half = char __attribute__((vector_size(16)));
  for (size_t i = 0; i < text.size(); i += 32) {
    // Through registers, since the padding may be the very place that is written.
    const auto low = load<Half>(text.data() + i);
    const auto high = load<Half>(text.data() + i + 16);
    store(store(to + i, low), high);
  }
  return to + text.size();
}

/// Sixteen bytes as two little-endian words.
struct WordPair {
  uint64_t low;
  uint64_t high;

  bool operator==(const WordPair& other) const { return ((low ^ other.low) | (high ^ other.high)) == 0; }
};

/// The first sixteen bytes of padded text, with zeros past its end. It takes no branch on the length.
inline WordPair load_head(std::string_view text) {
  alignas(32) static constexpr uint64_t masks[4] = {~0ULL, ~0ULL, 0, 0};
  const char* mask = reinterpret_cast<const char*>(masks) + 16 - (text.size() < 16 ? text.size() : 16);
  const char* start = text.data() ? text.data() : mask;
  return {load<uint64_t>(start) & load<uint64_t>(mask), load<uint64_t>(start + 8) & load<uint64_t>(mask + 8)};
}

/// Equality of two padded texts.
inline bool equal_padded(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) {
    return false;
  }
  for (; a.size() > 16; a.remove_prefix(16), b.remove_prefix(16)) {
    if (load<WordPair>(a.data()) != load<WordPair>(b.data())) {
      return false;
    }
  }
  return load_head(a) == load_head(b);
}

}  // namespace trotter
