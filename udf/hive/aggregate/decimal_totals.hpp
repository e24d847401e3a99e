#pragma once

#include <cstdint>
#include <optional>

#include "runtime/type.hpp"
#include "udf/hive/decimal.hpp"

// The sums and averages of DECIMALs, for groups and for windows.

namespace trotter::hive {

/// A running total of digits. One that has overflowed stays that way.
struct DecimalTotal {
  static constexpr Wide overflowed = Wide{1} << 127;

  Int128 digits;
  int64_t count;

  DecimalTotal operator+(const DecimalTotal& other) const {
    Wide total = 0;
    const bool lost = __builtin_add_overflow(digits.value, other.digits.value, &total) || digits.value == overflowed ||
                      other.digits.value == overflowed;
    return {{lost ? overflowed : total}, count + other.count};
  }

  /// The sum or the average of `input` values, as a `result`. Nothing if there were none, or if it does not fit.
  [[nodiscard]] std::optional<Int128> as(Type result, Type input, bool average) const {
    if (count == 0 || digits.value == overflowed) {
      return std::nullopt;
    }
    const std::optional<Wide> value =
        average ? divide_decimals({digits.value, input.scale()}, {count, 0}, result.scale()) : Wide{digits.value};
    return value && fits(*value, result.precision()) ? std::optional{Int128{*value}} : std::nullopt;
  }
};

}  // namespace trotter::hive
