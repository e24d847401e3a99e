#pragma once

#include <optional>
#include <string>

#include "udf/expr/expr.hpp"

// Pig's rules for the type in which two values meet.

namespace trotter::pig::binding {

/// For operands, keys and the columns of a UNION. Numbers widen and a bytearray takes the other type. The members of
/// nested values are never converted, so tuples that differ meet as open tuples. Nothing if the two cannot meet.
std::optional<Type> common_type(Type first, Type second);

/// For the branches of `?:`. Unlike `common_type` it keeps what it can of the first branch's nested schema.
std::optional<Type> branch_type(const ExprPtr& first, const ExprPtr& second);

/// What AS makes of a value of type `actual`: whatever `declared` leaves open stays as it is.
/// Throws Error for tuples of different widths.
Type declared_type(Type declared, Type actual);

/// What a cast makes of it: whatever `declared` leaves open is the kind of bytearray that can hold what is there.
Type cast_type(Type declared, Type actual);

/// Whether `type`, or any type within it, passes `test`.
bool mentions(Type type, bool (*test)(Type));

/// The name that two fields share once they are merged: `x` for `a::x` and `x`, and otherwise the first there is.
std::string merged_name(const std::string& first, const std::string& second);

}  // namespace trotter::pig::binding
