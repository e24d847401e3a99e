#include "udf/expr/simplify.hpp"

#include "udf/core/operations.hpp"
#include "udf/expr/evaluator.hpp"

namespace trotter {
namespace {

/// What `make` gives, or null if it throws. The error is then left for the rows that really meet it.
template <class Make>
ExprPtr unless_it_fails(Make&& make) {
  try {
    return make();
  } catch (const Error&) {
    return nullptr;
  }
}

ExprPtr simplify_field(const Expr& field) {
  const Expr& tuple = *field.args[0];
  if (!tuple.calls(op::make_tuple) && !tuple.calls(op::make_range)) {
    return nullptr;
  }
  const size_t position = field.args[1]->value.as<int32_t>();
  return position < tuple.args.size() ? tuple.args[position] : make_constant(Value{field.type});
}

/// A dynamic value casts as its run-time type does, so it need not be made just to be cast.
ExprPtr simplify_cast(const Expr& cast) {
  const Expr& inner = *cast.args[0];
  if (!inner.calls(op::cast) || inner.type != Kind::dynamic || inner.args[0]->type.is_nested() ||
      cast.type.is_nested()) {
    return nullptr;
  }
  // A datetime is read in the zone that the outer cast was bound with.
  if (cast.type == Kind::datetime && inner.args[0]->type != Kind::datetime) {
    return nullptr;
  }
  return unless_it_fails([&] { return make_cast(inner.args[0], cast.type, cast.span); });
}

/// AND, OR and ?: whose first argument is a constant.
ExprPtr simplify_condition(const Expr& expr) {
  const Expr& condition = *expr.args[0];
  if (condition.kind != ExprKind::constant || condition.value.is_null()) {
    return nullptr;
  }
  const bool holds = condition.value.as<bool>();
  if (expr.kind == ExprKind::choose) {
    return expr.args[holds ? 1 : 2];
  }
  return expr.args[holds == (expr.kind == ExprKind::logical_and) ? 1 : 0];
}

}  // namespace

ExprPtr simplify(const ExprPtr& expr) {
  if (expr->kind == ExprKind::constant) {
    return nullptr;
  }
  if (expr->deterministic && expr->columns.empty() && expr->scalars.empty()) {
    return unless_it_fails([&] { return make_constant(evaluate_constant(expr, {})); });
  }
  if (expr->calls(op::field)) {
    return simplify_field(*expr);
  }
  if (expr->calls(op::cast)) {
    return simplify_cast(*expr);
  }
  if (expr->kind == ExprKind::logical_and || expr->kind == ExprKind::logical_or || expr->kind == ExprKind::choose) {
    return simplify_condition(*expr);
  }
  return nullptr;
}

}  // namespace trotter
