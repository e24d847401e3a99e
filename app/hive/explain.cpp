#include "app/hive/explain.hpp"

#include <algorithm>

#include "lang/plan/structure.hpp"
#include "operators/execute.hpp"
#include "operators/illustrate.hpp"
#include "storage/fs/console.hpp"
#include "udf/hive/operations.hpp"
#include "udf/hive/types.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::hive {
namespace {

using namespace plan;

/// Whether a column is virtual, or is only a part of the plan's workings.
bool is_incidental(std::string_view name) {
  return name.empty() || name == "input__file__name" || name == "block__offset__inside__file";
}

/// A query's results are made text before they are printed. This gives the value that one was made from.
ExprPtr before_printing(const Plan& plan, const Graph& graph, ExprPtr value) {
  if (const auto* compute =
          value->kind == ExprKind::column ? plan.get_if<Compute>(graph.maker(value->column)) : nullptr) {
    const ExprPtr made = std::ranges::find(compute->assignments, value->column, &Assignment::id)->expr;
    value = made->calls(ops::console_text) ? made : value;
  }
  return value->calls(ops::console_text) ? value->args[0] : value;
}

IllustratedStep result_step(const Plan& plan, const Graph& graph, NodeId id) {
  const Output& output = *plan.get_if<Output>(id);
  IllustratedStep step{describe(plan, id), output.input};
  for (size_t i = 0; i < output.rows.values.size(); ++i) {
    step.values.push_back(before_printing(plan, graph, output.rows.values[i]));
    step.names.push_back(output.rows.schema ? (*output.rows.schema)[i].name : "");
  }
  return step;
}

/// A query has no aliases to show, so its steps are the nodes that change which rows there are.
std::vector<IllustratedStep> steps_of(const Plan& plan, NodeId output) {
  const Graph graph{plan, {output}};
  const auto live = live_columns(plan, graph);
  const Graph rows{plan, inputs(plan[output])};
  std::vector<IllustratedStep> steps;
  for (const NodeId id : rows.order()) {
    if (plan.get_if<Compute>(id) || plan.get_if<OneRow>(id) || plan.get_if<Scalar>(id)) {
      continue;
    }
    const bool is_scan = plan.get_if<Scan>(id) != nullptr;
    // A filter or a sort shows the columns that it reads as well.
    const NodeId shown = plan.get_if<Filter>(id) || plan.get_if<Sort>(id) ? inputs(plan[id])[0] : id;
    std::vector<Column> columns = is_scan ? own_columns(plan[id]) : live.at(shown);
    std::erase_if(columns, [&](const Column& column) { return is_incidental(plan.name_of(column.id)); });
    if (columns.empty()) {
      continue;
    }
    const std::string title = describe(plan, id);
    IllustratedStep& step =
        steps.emplace_back(title.substr(0, is_scan ? title.find(':') : title.find(", holding the")), id);
    for (const Column& column : columns) {
      step.values.push_back(make_column(column));
      step.names.push_back(std::string{plan.name_of(column.id)});
    }
  }
  steps.push_back(result_step(plan, graph, output));
  return steps;
}

}  // namespace

void explain_statement(const BoundStatement& bound, ast::Statement::Showing showing, const Environment& environment,
                       const std::atomic<bool>& cancelled) {
  using Showing = ast::Statement::Showing;
  if (showing != Showing::examples) {
    const ExplainOptions options{showing == Showing::dot ? Drawing::dot : Drawing::tree, showing == Showing::analysis};
    write_output(explain_execution(bound.plan, bound.outputs, options, environment, cancelled));
    return;
  }
  for (const NodeId output : bound.outputs) {
    write_output(output == bound.outputs[0] ? "" : "\n");
    illustrate(bound.plan, steps_of(bound.plan, output), {to_console_text, type_name}, environment, cancelled);
  }
}

}  // namespace trotter::hive
