#pragma once

#include <span>

#include "udf/expr/expr.hpp"

// The vector work behind the expressions that are not calls.

namespace trotter {

/// Three-valued OR if `decisive` is true, and AND if it is false.
Vector combine_logic(bool decisive, const Vector& left, const Vector& right, Arena& arena);
/// The rows where `left` is null or is not `decisive`.
Rows undecided_rows(bool decisive, const Vector& left, Arena& arena);
/// The rows where a boolean vector is false and not null.
Rows false_rows(const Vector& condition, Arena& arena);

/// A vector that holds `parts[i]` at the rows `places[i]`, and null everywhere else.
Vector interleave(std::span<const Vector> parts, std::span<const Rows> places, size_t rows, Arena& arena);

/// The result of a lambda, given its list and what its other arguments gave for each element.
Vector apply_lambda(const Expr& lambda, const Vector& compact, const Batch& values, Arena& arena);

}  // namespace trotter
