#pragma once

#include "udf/function.hpp"

namespace trotter {

enum class NullValues : uint8_t { give_null, shown };

/// A function of a format of Java's `Formatter` and the values for it, which it takes in the types that they have.
BoundFunction bind_sprintf(const Call& call, NullValues null_values);

}  // namespace trotter
