#pragma once

#include <span>

#include "udf/expr/expr.hpp"

// Choices among any number of branches, as balanced trees: a long chain is slow to compile, and exhausts the stack.

namespace trotter {

/// Up to this many branches, a chain of choices is the quicker to run.
constexpr size_t longest_chain = 64;

/// Requires at least one value, and all of one shape.
ExprPtr first_not_null(std::span<const ExprPtr> values);

/// The result beside the first condition that is true, or else the one more that `results` has at its end.
ExprPtr first_true(std::span<const ExprPtr> conditions, std::span<const ExprPtr> results);

}  // namespace trotter
