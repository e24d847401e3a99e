#include "lang/plan/computation.hpp"

#include <algorithm>
#include <utility>

#include "udf/core/operations.hpp"

namespace trotter::plan {
namespace {

bool needs_no_work(const ExprPtr& value) {
  return value->kind == ExprKind::column || value->kind == ExprKind::constant ||
         (value->calls(op::make_tuple) && std::ranges::all_of(value->args, needs_no_work));
}

}  // namespace

ExprPtr Computation::column(const ExprPtr& value) {
  if (value->kind == ExprKind::column) {
    return value;
  }
  assignments_.push_back({plan_.new_column(), value});
  return make_column({assignments_.back().id, value->type});
}

ExprPtr Computation::hold(const ExprPtr& value) {
  return needs_no_work(value) ? value : column(value);
}

NodeId Computation::finish(NodeId input) {
  return assignments_.empty() ? input : plan_.add(Compute{input, std::exchange(assignments_, {})});
}

std::vector<Column> new_columns(Plan& plan, const std::vector<ExprPtr>& values) {
  std::vector<Column> columns;
  for (const ExprPtr& value : values) {
    columns.push_back({plan.new_column(), value->type});
  }
  return columns;
}

}  // namespace trotter::plan
