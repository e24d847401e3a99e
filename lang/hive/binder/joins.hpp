#pragma once

#include <optional>
#include <set>
#include <span>

#include "lang/hive/binder/scope.hpp"

namespace trotter::hive::binding {

/// The columns that a node gives, as they were when this was made.
class ColumnSet {
 public:
  ColumnSet(const plan::Plan& plan, plan::NodeId node);

  /// Whether `expr` reads no other column.
  [[nodiscard]] bool covers(const ExprPtr& expr) const;

 private:
  std::set<ColumnId> ids_;
};

struct JoinKey {
  ExprPtr left;
  ExprPtr right;
};

/// The two sides of `condition`, if it equates a value from the left with one from the right.
std::optional<JoinKey> as_key(const ExprPtr& condition, const ColumnSet& left, const ColumnSet& right);

/// An outer, semi or anti join whose rows match where all the conditions hold.
plan::Join make_join(plan::Plan& plan, plan::JoinKind kind, plan::NodeId left, plan::NodeId right,
                     std::span<const ExprPtr> conditions);

Relation bind_join(const Context& context, const ast::JoinSource& join, const Span& span);

}  // namespace trotter::hive::binding
