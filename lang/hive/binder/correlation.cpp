// How a subquery that reads the outer query's row is computed once for all outer rows.
//
// A condition that reads the outer row is not applied where it stands, but carried up to become part of the join with
// the outer query. An aggregate on the way also groups by the inner sides of such equalities. Any other use of an outer
// column joins the subquery with that column's distinct values, its domain, which is in turn equated with the outer
// row.

#include <algorithm>
#include <utility>

#include "lang/hive/binder/joins.hpp"
#include "lang/hive/binder/scope.hpp"
#include "udf/core/operations.hpp"
#include "udf/expr/rewrite.hpp"
#include "udf/expr/shorthand.hpp"

namespace trotter::hive::binding {

ExprPtr Scope::bind_open(const ast::Expr& expr) {
  const bool was_open = std::exchange(open_, true);
  ExprPtr value = bind(expr);
  open_ = was_open;
  return value;
}

ExprPtr Scope::from_outer(const std::function<ExprPtr(Scope&)>& bind_there) {
  const ExprPtr value = context_.outer ? bind_there(*context_.outer) : nullptr;
  return !value || open_ ? value : localise(value);
}

void Scope::keep(std::span<const ExprPtr> conditions) {
  const ColumnSet own{plan(), node()};
  std::vector<ExprPtr> local;
  for (const ExprPtr& condition : conditions) {
    (own.covers(condition) ? local : rows_.correlations).push_back(condition);
  }
  if (!local.empty()) {
    add(plan::Filter{node(), all_hold(local)});
  }
}

ExprPtr Scope::domain_column(const ExprPtr& outer_column) {
  if (!domain_) {
    domain_ = {plan().add(plan::Aggregate{.inputs = {{}}})};
    const bool is_alone = plan().get_if<plan::OneRow>(node()) != nullptr;
    rows_.node = is_alone ? domain_->aggregate : plan().add(plan::Join{node(), domain_->aggregate});
  }
  for (const auto& [outer, copy] : domain_->columns) {
    if (outer->column == outer_column->column) {
      return make_renamed(copy, outer_column->type);
    }
  }
  const Column copy{plan().new_column(), outer_column->type};
  auto& distinct = *plan().get_if<plan::Aggregate>(domain_->aggregate);
  distinct.inputs[0].node = context_.outer->node();
  distinct.inputs[0].keys.push_back(outer_column);
  distinct.keys.push_back(copy);
  return domain_->columns.emplace_back(outer_column, make_column(copy)).second;
}

ExprPtr Scope::localise(const ExprPtr& expr) {
  const ColumnSet outer{plan(), context_.outer->node()};
  return rewrite(expr, [&](const ExprPtr& part) {
    return part->kind == ExprKind::column && outer.covers(part) ? domain_column(part) : nullptr;
  });
}

void Scope::close_domain() {
  std::vector<ExprPtr> conditions = std::exchange(rows_.correlations, {});
  for (ExprPtr& condition : conditions) {
    condition = localise(condition);
  }
  keep(conditions);
  for (const auto& [outer, copy] : domain_->columns) {
    rows_.correlations.push_back(make_op(op::equal, {make_tuple({copy}), make_tuple({outer})}));
  }
  domain_.reset();
}

void Scope::add_aggregate(plan::Aggregate aggregate) {
  if (is_correlated()) {
    const ColumnSet outer{plan(), context_.outer->node()};
    const auto passes_through = [&](const ExprPtr& condition) {
      return outer.covers(condition) || as_key(condition, ColumnSet{plan(), node()}, outer);
    };
    if (domain_ || !std::ranges::all_of(rows_.correlations, passes_through)) {
      close_domain();
    }
    const ColumnSet own{plan(), node()};
    for (ExprPtr& condition : rows_.correlations) {
      if (const auto key = as_key(condition, own, outer)) {
        aggregate.inputs[0].keys.push_back(key->left);
        aggregate.keys.push_back({plan().new_column(), key->left->type});
        condition = make_op(op::equal, {make_column(aggregate.keys.back()), key->right});
      }
    }
    aggregate.always_one_row = false;
  }
  aggregate.inputs[0].node = node();
  rows_.arranged = false;
  add(std::move(aggregate));
}

void Scope::pad_for_outer_rows() {
  const plan::NodeId groups = node();
  add(plan::OneRow{});
  std::vector<ExprPtr> conditions = std::exchange(rows_.correlations, {});
  for (ExprPtr& condition : conditions) {
    condition = localise(condition);
  }
  add(make_join(plan(), plan::JoinKind::left, node(), groups, conditions));
}

}  // namespace trotter::hive::binding
