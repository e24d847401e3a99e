#include "lang/optimiser/aliases.hpp"

#include "lang/optimiser/rules.hpp"

namespace trotter::plan {

void Aliases::resolve(Node& node) const {
  rewrite_node(node, [&](const ExprPtr& expr) -> ExprPtr {
    const auto original = expr->kind == ExprKind::column ? originals_.find(expr->column) : originals_.end();
    return original == originals_.end() ? nullptr : original->second;
  });
}

void Aliases::learn(const Node& node) {
  if (const auto* compute = std::get_if<Compute>(&node)) {
    for (const auto& [id, expr] : compute->assignments) {
      if (expr->kind == ExprKind::column) {
        originals_[id] = expr;
      }
    }
  }
}

/// Safe past outer joins too: a column and its alias are passed on, and padded, together.
void inline_aliases(Plan& plan, const Graph& graph) {
  Aliases aliases;
  for (const NodeId id : graph.order()) {
    aliases.resolve(plan[id]);
    aliases.learn(plan[id]);
  }
}

}  // namespace trotter::plan
