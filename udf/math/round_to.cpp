#include "udf/math/round_to.hpp"

#include <cmath>

#include "runtime/decimal/decimal.hpp"
#include "runtime/error.hpp"
#include "runtime/text/powers_of_ten.hpp"
#include "udf/scalar.hpp"

namespace trotter {
namespace {

using decimal::Rounding;

/// Rounds to the nearest in binary, if the value is so far from a half that its decimal text must round the same way.
std::optional<double> round_clear_of_half(double value, int32_t digits) {
  // Up to eight digits, the result is also safe to narrow to a float.
  if (digits < 0 || digits > 8) {
    return std::nullopt;
  }
  const double scaled = value * powers_of_ten[digits];
  if (std::abs(scaled) >= 1e12) {
    return std::nullopt;
  }
  const auto nearest = static_cast<double>(static_cast<int64_t>(scaled + std::copysign(0.5, scaled)));
  return std::abs(scaled - nearest) < 0.499 ? std::optional{nearest / powers_of_ten[digits]} : std::nullopt;
}

template <class T>
std::optional<T> round_with_mode(T value, int32_t digits, int32_t mode, Arena& arena) {
  if (mode < 0 || mode > static_cast<int>(Rounding::unnecessary)) {
    fail("ROUND_TO has no rounding mode {}: the modes are 0 to 7", mode);
  }
  if (!std::isfinite(value)) {
    return std::nullopt;
  }
  return round_to(value, digits, static_cast<Rounding>(mode), arena);
}

template <class T>
std::optional<T> round_to_even(T value, int32_t digits, Arena& arena) {
  return round_with_mode(value, digits, static_cast<int>(Rounding::half_even), arena);
}

}  // namespace

template <class T>
T round_to(T value, int32_t digits, Rounding rounding, Arena& arena) {
  if (rounding >= Rounding::half_up && rounding <= Rounding::half_even) {
    if (const auto rounded = round_clear_of_half(value, digits)) {
      return static_cast<T>(*rounded);
    }
  }
  const Arena::Scope scope{arena};
  std::string_view number = decimal::from_double(value, arena);
  if (digits < decimal::scale(number)) {
    number = decimal::set_scale(number, digits, rounding, arena);
  }
  return sizeof(T) == 4 ? decimal::to_float(number) : decimal::to_double(number);
}

template float round_to(float, int32_t, Rounding, Arena&);
template double round_to(double, int32_t, Rounding, Arena&);

void register_round_to(FunctionRegistry& registry) {
  registry.add({.pig = "ROUND_TO",
                .aliases = {"DoubleRoundTo", "FloatRoundTo"},
                .usage = "number, digits[, mode]",
                .summary = "A float or double rounded to `digits` decimals, with halves going to even, or else by "
                           "`mode`: 0 up, 1 down, 2 ceiling, 3 floor, 4 half up, 5 half down, 6 half even.",
                .example = "1234.1789, 2",
                .gives = "1234.18"},
               {scalar<round_to_even<double>>(), scalar<round_to_even<float>>(), scalar<round_with_mode<double>>(),
                scalar<round_with_mode<float>>()});
}

}  // namespace trotter
