#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace trotter {

struct Separators {
  /// How many offsets were written, and how many of them are of an LF or CR.
  size_t count;
  size_t line_ends;
  bool ascii;
};

/// Writes the offset of every delimiter, LF and CR, in one SIMD pass. It reads up to 64 bytes past the text, and needs
/// room for 64 more offsets than the text has bytes.
Separators find_separators(std::string_view text, char delimiter, uint32_t* offsets);

}  // namespace trotter
