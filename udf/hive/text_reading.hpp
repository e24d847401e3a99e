#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "runtime/text/powers_of_ten.hpp"
#include "runtime/vector/vector.hpp"

namespace trotter::hive {

/// The cast of strings, or of BINARY, to a type that does not nest. It is more lenient than `from_file_text`.
Vector cast_text(const Vector& text, Type type, Arena& arena);

/// The digits at `scale` of the number of up to 15 digits whose nearest double is `value`. There is at most one.
inline std::optional<int64_t> short_decimal(double value, int scale) {
  if (scale <= 15 && std::abs(value) * powers_of_ten[scale] < 1e15) {
    const auto digits = static_cast<int64_t>(value * powers_of_ten[scale] + std::copysign(0.5, value));
    if (static_cast<double>(digits) / powers_of_ten[scale] == value) {
      return digits;
    }
  }
  return std::nullopt;
}

}  // namespace trotter::hive
