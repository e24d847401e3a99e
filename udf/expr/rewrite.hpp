#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "udf/expr/expr.hpp"

namespace trotter {

struct ExprHash {
  size_t operator()(const ExprPtr& expr) const { return expr->hash; }
};
struct ExprSame {
  bool operator()(const ExprPtr& a, const ExprPtr& b) const { return same(a, b); }
};
/// Keyed by what an expression computes.
template <class T>
using ExprMap = std::unordered_map<ExprPtr, T, ExprHash, ExprSame>;

/// Gives a replacement of the same shape for a subtree, or null to look inside it.
using Replacer = std::function<ExprPtr(const ExprPtr&)>;

/// Replaces subtrees from the top down, and simplifies what changed. A shared subtree is offered once.
ExprPtr rewrite(const ExprPtr& expr, const Replacer& replace);

/// `expr` with `value` in place of a column.
ExprPtr substitute(const ExprPtr& expr, ColumnId column, const ExprPtr& value);

bool reads(const Expr& expr, ColumnId column);

/// The parts of a chain of ANDs, in order.
std::vector<ExprPtr> conjuncts(const ExprPtr& condition);
/// The AND of `parts`, or null if there are none.
ExprPtr conjunction(std::span<const ExprPtr> parts);

}  // namespace trotter
