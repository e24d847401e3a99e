#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/vector/vector.hpp"

namespace trotter {

/// A set of ASCII characters, laid out for a vector's table look-up: bit `c / 16` of entry `c % 16`.
struct AsciiSet {
  /// Requires ASCII.
  explicit AsciiSet(std::string_view characters) {
    for (const char character : characters) {
      columns[character % 16] |= 1 << (character / 16);
    }
  }

  alignas(16) std::array<uint8_t, 16> columns{};
};

/// The runs of bytes that are not delimiters, in all of the padded texts. Sets `ranges[i]` to the runs of `texts[i]`.
std::span<std::string_view> scan_tokens(std::span<const std::string_view> texts, const AsciiSet& delimiters,
                                        Range* ranges, Arena& arena);

}  // namespace trotter
