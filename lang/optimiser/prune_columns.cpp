#include "lang/optimiser/rules.hpp"
#include "lang/plan/overloaded.hpp"

namespace trotter::plan {
namespace {

/// Keeps the items whose place is marked.
template <class T>
void keep(std::vector<T>& items, const std::vector<bool>& marks) {
  std::vector<T> kept;
  for (size_t i = 0; i < items.size(); ++i) {
    if (marks[i]) {
      kept.push_back(std::move(items[i]));
    }
  }
  items = std::move(kept);
}

}  // namespace

/// Removes the columns that nothing reads, and then skips the Compute nodes that are left empty.
void prune_columns(Plan& plan, const Graph& graph) {
  std::set<ColumnId> read;
  const auto unread = [&](const auto& item) { return !read.contains(item.id); };
  for (auto id = graph.order().rbegin(); id != graph.order().rend(); ++id) {
    std::vector<bool> marks;
    for (const Column& column : own_columns(plan[*id])) {
      marks.push_back(!unread(column));
    }
    const auto prune_fields = [&](auto& reader) {
      keep(reader.ids, marks);
      keep(reader.fields, marks);
    };
    std::visit(Overloaded{
                   [&](Scan& scan) { prune_fields(scan); },
                   [&](Stream& stream) { prune_fields(stream); },
                   [&](Compute& compute) { keep(compute.assignments, marks); },
                   [&](Aggregate& aggregate) {
                     for (Aggregate::Input& input : aggregate.inputs) {
                       std::erase_if(input.measures, unread);
                     }
                   },
                   [&](Union& rows) {
                     keep(rows.columns, marks);
                     for (Union::Input& input : rows.inputs) {
                       keep(input.values, marks);
                     }
                   },
                   [](auto&) {},
               },
               plan[*id]);
    for (const ExprPtr& expr : expressions(plan[*id])) {
      read.insert(expr->columns.begin(), expr->columns.end());
    }
  }
  for (const NodeId id : graph.order()) {
    for (const Edge& edge : edges(plan[id])) {
      if (const auto* compute = plan.get_if<Compute>(*edge.input); compute && compute->assignments.empty()) {
        *edge.input = compute->input;
      }
    }
  }
}

}  // namespace trotter::plan
