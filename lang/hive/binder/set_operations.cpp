// UNION, INTERSECT, EXCEPT and VALUES.

#include <algorithm>

#include "lang/hive/binder/queries.hpp"
#include "udf/core/operations.hpp"
#include "udf/expr/shorthand.hpp"
#include "udf/hive/operations.hpp"
#include "udf/hive/types.hpp"

namespace trotter::hive::binding {
namespace {

std::string_view spelling(ast::SetOperator op) {
  return op == ast::SetOperator::unite ? "UNION" : op == ast::SetOperator::intersect ? "INTERSECT" : "EXCEPT";
}

/// A new column for each of the inputs', of the type that they have in common.
std::vector<Column> common_columns(plan::Plan& plan, const ast::SetOperation& operation,
                                   std::span<const Relation> inputs) {
  std::vector<Column> columns;
  for (const Term& term : inputs[0].terms) {
    columns.push_back({plan.new_column(), term.value->type});
  }
  for (size_t input = 1; input < inputs.size(); ++input) {
    const std::vector<Term>& terms = inputs[input].terms;
    const Span& span = operation.inputs[input].span;
    if (terms.size() != columns.size()) {
      fail_at(span, "the queries of {} must have as many columns as each other, but have {} and {}",
              spelling(operation.op), columns.size(), terms.size());
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::optional<Type> type = union_type(columns[i].type, terms[i].value->type);
      if (!type) {
        fail_at(span, "{} cannot mix {} with {} in the column '{}'", spelling(operation.op), type_name(columns[i].type),
                type_name(terms[i].value->type), inputs[0].terms[i].name);
      }
      columns[i].type = *type;
    }
  }
  return columns;
}

/// Groups the rows of all inputs together, and counts each input's copies of each row.
plan::NodeId compare_copies(plan::Plan& plan, const ast::SetOperation& operation, const plan::Union& rows) {
  const bool intersects = operation.op == ast::SetOperator::intersect;
  plan::Aggregate groups{.keys = rows.columns};
  // With ALL, a list that has an element for each copy to give.
  ExprPtr copies;
  std::vector<ExprPtr> conditions;
  for (const plan::Union::Input& input : rows.inputs) {
    auto& measures = groups.inputs.emplace_back(input.node, input.values).measures;
    const bool is_first = groups.inputs.size() == 1;
    if (operation.op == ast::SetOperator::unite) {
      continue;
    }
    if (operation.all && is_first) {
      copies = make_column({plan.new_column(), Type::list(Kind::boolean)});
      measures.push_back({copies->column, bind_op(op::collect, {boolean_constant(true)}, copies->type)});
      continue;
    }
    const ExprPtr count = make_column({plan.new_column(), Kind::int64});
    measures.push_back({count->column, bind_op(op::count_rows, {})});
    if (operation.all) {
      copies = make_op(op::slice_range,
                       {copies, intersects ? long_constant(0) : count, intersects ? count : long_constant(INT64_MAX)});
    } else {
      conditions.push_back(make_op(intersects || is_first ? op::greater : op::equal, {count, long_constant(0)}));
    }
  }
  const plan::NodeId node = plan.add(std::move(groups));
  if (copies) {
    return plan.add(plan::Unnest{node, copies, {plan.new_column(), Kind::boolean}});
  }
  return conditions.empty() ? node : plan.add(plan::Filter{node, all_hold(conditions)});
}

/// Hive keeps the rows of INSERT ... VALUES as text, so a number reaches its column as it was written.
ExprPtr bind_inserted(Scope& scope, const ast::Expr& cell, Type target) {
  const bool is_negative = cell.kind == ast::ExprKind::unary && cell.text == "-";
  const ast::Expr& number = is_negative ? cell.operands[0] : cell;
  const bool as_written = number.kind == ast::ExprKind::number && number.text.back() <= '9' && target != Kind::boolean;
  const ExprPtr value = as_written ? text_constant((is_negative ? "-" : "") + number.text) : scope.bind(cell);
  return hive::make_cast(value, target, &scope.environment(), cell.span);
}

}  // namespace

Relation bind_set_operation(const Context& context, const ast::SetOperation& operation, const Span& span) {
  std::vector<Relation> inputs;
  for (const ast::Query& input : operation.inputs) {
    inputs.push_back(bind_query(context, input));
    if (!inputs.back().correlations.empty()) {
      fail_at(input.span, "a query of {} cannot read the columns of an outer query", spelling(operation.op));
    }
  }
  plan::Union rows{.columns = common_columns(*context.plan, operation, inputs)};
  for (const Relation& input : inputs) {
    std::vector<ExprPtr>& values = rows.inputs.emplace_back(input.node).values;
    for (const Term& term : input.terms) {
      values.push_back(hive::make_cast(term.value, rows.columns[values.size()].type, context.environment, span));
    }
  }
  std::vector<Term> terms;
  for (const Column& column : rows.columns) {
    terms.push_back({inputs[0].terms[terms.size()].name, make_column(column)});
  }
  const bool keeps_every_row = operation.op == ast::SetOperator::unite && operation.all;
  return {keeps_every_row ? context.plan->add(std::move(rows)) : compare_copies(*context.plan, operation, rows),
          std::move(terms)};
}

Relation bind_values(const Context& context, const ast::Values& values, std::span<const Type> targets) {
  Scope scope{context, {context.plan->add(plan::OneRow{})}};
  const size_t width = values.rows[0].size();
  std::vector<std::vector<ExprPtr>> columns(width);
  for (const std::vector<ast::Expr>& row : values.rows) {
    if (row.size() != width) {
      fail_at(row[0].span, "this row of VALUES has {} values, but the first has {}", row.size(), width);
    }
    for (size_t i = 0; i < width; ++i) {
      columns[i].push_back(i < targets.size() ? bind_inserted(scope, row[i], targets[i]) : scope.bind(row[i]));
    }
  }
  for (size_t i = 0; i < width; ++i) {
    cast_to_common_type(columns[i], "VALUES", context.environment, values.rows[0][i].span);
  }

  std::vector<ExprPtr> rows;
  for (size_t row = 0; row < values.rows.size(); ++row) {
    std::vector<ExprPtr> cells;
    std::ranges::transform(columns, std::back_inserter(cells), [row](const auto& column) { return column[row]; });
    rows.push_back(make_tuple(std::move(cells)));
  }
  const Column row{context.plan->new_column(), rows[0]->type};
  scope.add(plan::Unnest{scope.node(), make_op(op::make_range, std::move(rows), Type::list(row.type)), row});
  std::vector<Term> terms;
  for (size_t i = 0; i < width; ++i) {
    terms.push_back({fmt::format("col{}", i + 1), make_field(make_column(row), i)});
  }
  return scope.finish(std::move(terms));
}

}  // namespace trotter::hive::binding
