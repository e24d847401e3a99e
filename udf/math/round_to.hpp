#pragma once

#include <cstdint>

#include "runtime/decimal/decimal.hpp"

namespace trotter {

/// A finite float or double, rounded to `digits` decimals as the digits that its double prints would be.
template <class T>
T round_to(T value, int32_t digits, decimal::Rounding rounding, Arena& arena);

}  // namespace trotter
