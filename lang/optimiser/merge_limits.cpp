#include "lang/optimiser/rules.hpp"

namespace trotter::plan {

/// A limit that follows a sort, with at most some computing between, becomes part of it, which then keeps only the top
/// rows. Nothing else may read the sorted rows.
void merge_limits(Plan& plan, const Graph& graph) {
  for (const NodeId id : graph.order()) {
    const auto* limit = plan.get_if<Sort>(id);
    if (!limit || !limit->keys.empty() || limit->number || !limit->limit) {
      continue;
    }
    NodeId below = limit->input;
    while (graph.consumers(below).size() == 1 && plan.get_if<Compute>(below)) {
      below = plan.get_if<Compute>(below)->input;
    }
    auto* sort = plan.get_if<Sort>(below);
    if (sort && !sort->limit && graph.consumers(below).size() == 1) {
      sort->limit = limit->limit;
      plan[id] = Compute{limit->input};
    }
  }
}

}  // namespace trotter::plan
