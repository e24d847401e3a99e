#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "udf/expr/expr.hpp"

// What partition pruning and indexes both ask of a scan's conditions.

namespace trotter::tables {

/// A condition that is true wherever all of `conditions` are, or null if nothing is known. It keeps their ANDs and ORs.
/// `part` does the same for any condition, and may leave an AND or OR to be taken apart by giving null.
ExprPtr relax(std::span<const ExprPtr> conditions, const std::function<ExprPtr(const ExprPtr&)>& part);

/// `operand comparison constant`, where the operand is a column, perhaps cast.
struct ColumnTest {
  /// op::equal, op::less or another of the six.
  std::string_view comparison;
  ExprPtr operand;
  ExprPtr column;
  ExprPtr constant;

  [[nodiscard]] size_t position() const { return static_cast<size_t>(column->column); }
};

/// Tests of one column, one of which holds wherever the condition does, or none if it is not of that form.
std::vector<ColumnTest> column_tests(const ExprPtr& condition);

/// Whether the cast never gives null, and never turns a lower value into a higher one than it makes of a higher.
bool cast_keeps_order(Type from, Type to);

}  // namespace trotter::tables
