#include <algorithm>

#include "lang/optimiser/rules.hpp"

namespace trotter::plan {
namespace {

/// `condition` over field positions, if it reads only what the scan gives.
ExprPtr over_positions(const ExprPtr& condition, const Scan& scan) {
  bool all_scanned = true;
  const ExprPtr rewritten = rewrite(condition, [&](const ExprPtr& part) -> ExprPtr {
    all_scanned &= !part->is_lambda();
    if (part->kind != ExprKind::column) {
      return nullptr;
    }
    const size_t column = std::ranges::find(scan.ids, part->column) - scan.ids.begin();
    all_scanned &= column < scan.ids.size() && scan.fields[column].position != ScanField::whole_row;
    return all_scanned ? make_column({static_cast<ColumnId>(scan.fields[column].position), part->type}) : part;
  });
  return all_scanned ? rewritten : nullptr;
}

/// What holds for every row of the scan that gets past its consumer `id`, and the filters that follow that alone.
std::vector<ExprPtr> conditions_after(const Plan& plan, const Graph& graph, NodeId id, const Scan& scan) {
  std::vector<ExprPtr> conditions;
  std::map<ColumnId, ExprPtr> computed;
  const auto inline_computed = [&](const ExprPtr& expr) {
    return rewrite(expr, [&](const ExprPtr& part) {
      return part->kind == ExprKind::column && computed.contains(part->column) ? computed[part->column] : nullptr;
    });
  };
  // Each Compute makes the conditions after it longer.
  constexpr size_t most_computes = 50;
  for (size_t computes = 0;; id = graph.consumers(id)[0]) {
    if (const auto* filter = plan.get_if<Filter>(id); filter && filter->condition->deterministic) {
      for (const ExprPtr& part : conjuncts(inline_computed(filter->condition))) {
        if (const ExprPtr condition =
                part->deterministic && part->scalars.empty() ? over_positions(part, scan) : nullptr) {
          conditions.push_back(condition);
        }
      }
    } else if (const auto* compute = plan.get_if<Compute>(id); compute && ++computes <= most_computes) {
      for (const auto& [column, expr] : compute->assignments) {
        computed[column] = inline_computed(expr);
      }
    } else {
      return conditions;
    }
    if (graph.consumers(id).size() != 1) {
      return conditions;
    }
  }
}

}  // namespace

/// Tells each scan what the filters after it ask, so that its loader can skip partitions and blocks. The filters stay.
/// A scan with several consumers must give the rows that any of them wants.
void tell_scans_their_conditions(Plan& plan, const Graph& graph) {
  for (const NodeId id : graph.order()) {
    auto* scan = plan.get_if<Scan>(id);
    if (scan == nullptr) {
      continue;
    }
    const auto& consumers = graph.consumers(id);
    scan->conditions = conditions_after(plan, graph, consumers[0], *scan);
    for (size_t i = 1; i < consumers.size() && !scan->conditions.empty(); ++i) {
      const std::vector<ExprPtr> others = conditions_after(plan, graph, consumers[i], *scan);
      scan->conditions =
          others.empty() ? others : std::vector{make_or(conjunction(scan->conditions), conjunction(others))};
    }
  }
}

}  // namespace trotter::plan
