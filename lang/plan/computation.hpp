#pragma once

#include <vector>

#include "lang/plan/plan.hpp"

namespace trotter::plan {

/// Gathers the expressions of one Compute node.
class Computation {
 public:
  explicit Computation(Plan& plan) : plan_{plan} {}

  /// `value` as a column, which is new unless it is one already.
  ExprPtr column(const ExprPtr& value);
  /// `value` in a form that a relation may hold.
  ExprPtr hold(const ExprPtr& value);
  /// The node that has those columns beside `input`'s.
  NodeId finish(NodeId input);

 private:
  Plan& plan_;
  std::vector<Assignment> assignments_;
};

/// A new column of the same type as each value.
std::vector<Column> new_columns(Plan& plan, const std::vector<ExprPtr>& values);

}  // namespace trotter::plan
