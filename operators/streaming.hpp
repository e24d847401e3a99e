#pragma once

#include "operators/operator.hpp"

namespace trotter {

/// Gives `values` for each row.
Operator make_project(RowSource input, std::vector<ExprPtr> values);

/// Gives `values` for each row where the condition is true.
Operator make_filter(RowSource input, ExprPtr condition, std::vector<ExprPtr> values);

/// Gives `values` and then the element, for each element of a list.
Operator make_unnest(RowSource input, ExprPtr list, std::vector<ExprPtr> values);

}  // namespace trotter
