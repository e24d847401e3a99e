#pragma once

#include "udf/expr/expr.hpp"

namespace trotter {

/// A simpler expression of the same shape and value, or null. The arguments of `expr` are simple already.
ExprPtr simplify(const ExprPtr& expr);

}  // namespace trotter
