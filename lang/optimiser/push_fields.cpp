#include <algorithm>

#include "lang/optimiser/rules.hpp"
#include "udf/core/operations.hpp"

namespace trotter::plan {
namespace {

/// Makes `maker` give one field of its column `tuple` as the new column `field`, if it is a node that can.
bool give_field(Node& maker, ColumnId tuple, size_t position, Column field) {
  const auto read_field = [&](auto* reader) {
    if (!reader ||
        reader->fields[std::ranges::find(reader->ids, tuple) - reader->ids.begin()].position != ScanField::whole_row) {
      return false;
    }
    reader->ids.push_back(field.id);
    reader->fields.push_back({position, field.type});
    return true;
  };
  if (auto* rows = std::get_if<Union>(&maker)) {
    const size_t column = std::ranges::find(rows->columns, tuple, &Column::id) - rows->columns.begin();
    rows->columns.push_back(field);
    for (Union::Input& input : rows->inputs) {
      input.values.push_back(make_field(input.values[column], position));
    }
    return true;
  }
  return read_field(std::get_if<Scan>(&maker)) || read_field(std::get_if<Stream>(&maker));
}

}  // namespace

/// `$3` of a row with no schema is read by the scan as a column of its own, so the row need not be made. A field of a
/// union's tuple is taken before the union, and so on down.
void push_fields_down(Plan& plan, const Graph& graph) {
  std::set<ColumnId> columns;
  for (const NodeId id : graph.order()) {
    for (const Column& column : own_columns(plan[id])) {
      columns.insert(column.id);
    }
  }
  ExprMap<ExprPtr> pushed;
  for (auto id = graph.order().rbegin(); id != graph.order().rend(); ++id) {
    rewrite_node(plan[*id], [&](const ExprPtr& expr) -> ExprPtr {
      if (!expr->calls(op::field) || expr->args[0]->kind != ExprKind::column ||
          !columns.contains(expr->args[0]->column)) {
        return nullptr;
      }
      const auto [entry, added] = pushed.try_emplace(expr);
      if (added) {
        const ColumnId tuple = expr->args[0]->column;
        const Column field{plan.new_column(), expr->type};
        if (give_field(plan[graph.maker(tuple)], tuple, expr->args[1]->value.as<int32_t>(), field)) {
          entry->second = make_column(field);
        }
      }
      return entry->second;
    });
  }
}

}  // namespace trotter::plan
