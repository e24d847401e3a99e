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

/// The rows of `keys`, with each of the ranges that tile them put in key order. Ties keep their order.
Rows sort_within_ranges(std::span<const Range> ranges, std::span<const std::string_view> keys, Arena& arena);

/// As `take`, for rows in an order such as that. A list too large for memory is read only in long stretches.
Vector rearrange(const Vector& vector, Rows order, Arena& arena);

}  // namespace trotter
