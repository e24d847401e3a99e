#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

// Hive's DECIMAL: an integer of up to 38 digits, of which the last `scale` follow the point. Digits that are dropped
// round half away from zero. A function gives nothing where its result would need more than 38 digits; the caller
// checks any narrower precision with `fits`. Scales run from 0 to 38.

namespace trotter::hive {

__extension__ using Wide = __int128;

inline constexpr std::array<Wide, 39> wide_powers_of_ten = [] {
  std::array<Wide, 39> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) {
    powers[i] = powers[i - 1] * 10;
  }
  return powers;
}();

constexpr bool fits(Wide digits, int precision) {
  return digits < wide_powers_of_ten[precision] && digits > -wide_powers_of_ten[precision];
}

struct Decimal {
  Wide digits;
  int scale;
};

/// `dividend / divisor`, rounded. Requires that `divisor` is not zero.
Wide divide_rounding(Wide dividend, Wide divisor);

// Each of these gives the digits of its result at `scale`. Their arguments may have more than 38 digits.
std::optional<Wide> rescale(Decimal value, int scale);
std::optional<Wide> add_decimals(Decimal a, Decimal b, int scale);
std::optional<Wide> multiply_decimals(Decimal a, Decimal b, int scale);
/// These two also give nothing if `b` is zero. A remainder has the sign of `a`.
std::optional<Wide> divide_decimals(Decimal a, Decimal b, int scale);
std::optional<Wide> decimal_remainder(Decimal a, Decimal b, int scale);

/// The same number with no zeros at the end of its fraction.
Decimal without_trailing_zeros(Decimal value);

/// The nearest double or float.
double decimal_to_double(Decimal value);
float decimal_to_float(Decimal value);
/// From the digits that the number prints as. NaN and the infinities give nothing.
std::optional<Wide> decimal_from_double(double value, int scale);
std::optional<Wide> decimal_from_float(float value, int scale);

/// Reads `-1.50`, `.5` or `1e3`, with spaces round it or none.
std::optional<Wide> parse_decimal(std::string_view text, int scale);

/// The room that `print_decimal` needs. It may overwrite all of it.
constexpr size_t max_decimal_text = 96;
/// Writes every digit of the scale, with no exponent, and returns the end.
char* print_decimal(char* to, Decimal value);

}  // namespace trotter::hive
