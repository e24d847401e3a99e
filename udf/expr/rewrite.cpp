#include "udf/expr/rewrite.hpp"

#include <algorithm>

namespace trotter {
namespace {

ExprPtr rewrite(const ExprPtr& expr, const Replacer& replace, std::unordered_map<const Expr*, ExprPtr>& done) {
  if (const auto seen = done.find(expr.get()); seen != done.end()) {
    return seen->second;
  }
  ExprPtr result = replace(expr);
  if (result) {
    result = make_renamed(result, expr->type);
  } else {
    std::vector<ExprPtr> args;
    for (const ExprPtr& arg : expr->args) {
      args.push_back(rewrite(arg, replace, done));
    }
    result = expr;
    if (args != expr->args) {
      Expr changed = *expr;
      changed.args = std::move(args);
      result = make_expr(std::move(changed));
    }
  }
  return done[expr.get()] = result;
}

void add_conjuncts(const ExprPtr& condition, std::vector<ExprPtr>& parts) {
  if (condition->kind == ExprKind::logical_and) {
    add_conjuncts(condition->args[0], parts);
    add_conjuncts(condition->args[1], parts);
  } else {
    parts.push_back(condition);
  }
}

}  // namespace

ExprPtr rewrite(const ExprPtr& expr, const Replacer& replace) {
  std::unordered_map<const Expr*, ExprPtr> done;
  return rewrite(expr, replace, done);
}

ExprPtr substitute(const ExprPtr& expr, ColumnId column, const ExprPtr& value) {
  return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (!reads(*part, column)) {
      return part;
    }
    return part->kind == ExprKind::column ? value : nullptr;
  });
}

bool reads(const Expr& expr, ColumnId column) {
  return std::ranges::binary_search(expr.columns, column);
}

std::vector<ExprPtr> conjuncts(const ExprPtr& condition) {
  std::vector<ExprPtr> parts;
  add_conjuncts(condition, parts);
  return parts;
}

ExprPtr conjunction(std::span<const ExprPtr> parts) {
  if (parts.size() <= 1) {
    return parts.empty() ? nullptr : parts[0];
  }
  const size_t half = parts.size() / 2;
  return make_and(conjunction(parts.first(half)), conjunction(parts.subspan(half)));
}

}  // namespace trotter
