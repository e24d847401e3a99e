#include <algorithm>

#include "lang/optimiser/rules.hpp"
#include "udf/core/operations.hpp"

namespace trotter::plan {

/// Several lists that are collected from the same rows become one list of tuples, so that each row is appended to its
/// group once. Taking the lists apart again copies nothing.
void collect_together(Plan& plan, const Graph& graph) {
  const auto stays = [](const Aggregate::Measure& measure) {
    return measure.aggregate.function->name != op::collect || measure.filter;
  };
  for (const NodeId id : graph.order()) {
    auto* aggregate = plan.get_if<Aggregate>(id);
    std::vector<Assignment> lists;
    for (Aggregate::Input& input : aggregate ? std::span{aggregate->inputs} : std::span<Aggregate::Input>{}) {
      if (input.measures.size() - std::ranges::count_if(input.measures, stays) < 2) {
        continue;
      }
      const auto merged = std::ranges::stable_partition(input.measures, stays);
      std::vector<ExprPtr> values;
      for (const Aggregate::Measure& measure : merged) {
        values.push_back(measure.aggregate.args[0]);
      }
      const ExprPtr tuple = make_tuple(std::move(values));
      const Column tuples{plan.new_column(), Type::list(tuple->type)};
      for (size_t i = 0; i < merged.size(); ++i) {
        const Column each{plan.new_column(), tuple->type};
        const Type type = merged[i].aggregate.function->bound.result.type;
        const ExprPtr list = make_transform(make_column(tuples), each.id, make_field(make_column(each), i));
        lists.push_back({merged[i].id, make_renamed(list, type)});
      }
      input.measures.erase(merged.begin(), merged.end());
      input.measures.push_back({tuples.id, bind_op(op::collect, {tuple}, tuples.type)});
    }
    if (!lists.empty()) {
      const NodeId moved = plan.add(Node{plan[id]});
      plan[id] = Compute{moved, std::move(lists)};
    }
  }
}

}  // namespace trotter::plan
