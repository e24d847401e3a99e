#pragma once

#include <map>

#include "lang/plan/plan.hpp"

namespace trotter::plan {

/// Columns that are only other names for earlier ones. Visit nodes inputs first.
class Aliases {
 public:
  /// Makes a node read the earlier columns.
  void resolve(Node& node) const;
  /// Notes the aliases that a node makes.
  void learn(const Node& node);

 private:
  std::map<ColumnId, ExprPtr> originals_;
};

}  // namespace trotter::plan
