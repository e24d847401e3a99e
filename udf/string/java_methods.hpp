#pragma once

#include <span>
#include <string_view>

#include "udf/function.hpp"

namespace trotter {

/// What Java's `String.hashCode` gives.
int32_t hash_code(std::string_view text);

/// Whether a method is called on its class, or on its first argument.
enum class Receiver : uint8_t { none, first_argument };

/// A native stand-in for a Java method, such as `java.lang.Long.parseLong`, that has exactly these parameters.
/// A null argument gives null, and the job fails where the method would throw. Throws Error if trotter has none.
BoundFunction bind_java_method(std::string_view name, std::span<const Type> parameters, Receiver receiver);

}  // namespace trotter
