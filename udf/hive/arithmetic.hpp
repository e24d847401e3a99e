#pragma once

#include <cstdint>
#include <optional>

#include "udf/function.hpp"

// The families of operands that the arithmetic operators choose between.

namespace trotter::hive {

/// `modulo` is `pmod`, whose result has the sign of the divisor.
enum class Operator : uint8_t { add, subtract, multiply, divide, remainder, modulo };

/// Requires two operands that are each a DECIMAL or an integer.
BoundFunction bind_decimal_arithmetic(Operator operation, const Call& call);

/// Nothing unless the two operands are dates, timestamps or intervals that can be added or subtracted.
std::optional<BoundFunction> bind_time_arithmetic(Operator operation, const Call& call);

}  // namespace trotter::hive
