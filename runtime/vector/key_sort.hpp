#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/vector/vector.hpp"

namespace trotter {

/// Something to sort by a key from `sort_keys`.
struct SortEntry {
  /// Eight bytes of the key as a number, which is all that most comparisons need.
  uint64_t prefix;
  const char* key;
  uint32_t key_size;
  /// Orders entries whose keys are equal.
  uint32_t row;

  static SortEntry of(std::string_view key, uint32_t row = 0);
  [[nodiscard]] std::string_view text() const { return {key, key_size}; }

  bool operator<(const SortEntry& other) const {
    if (prefix != other.prefix) {
      return prefix < other.prefix;
    }
    const auto order = text() <=> other.text();
    return order != 0 ? order < 0 : row < other.row;
  }
};

/// A radix sort on one thread. It leaves the prefixes changed.
void sort_entries(std::span<SortEntry> entries, Arena& scratch);

/// The elements of a compact ranged vector, with each range put in the order of its elements' keys. Ties keep theirs.
Rows sort_within_ranges(const Vector& compact, std::span<const std::string_view> keys, Arena& arena);

}  // namespace trotter
