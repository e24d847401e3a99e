// JOIN and CROSS.

#include "lang/pig/binder/keys.hpp"
#include "lang/pig/binder/statements.hpp"

namespace trotter::pig::binding {
namespace {

/// Gives new columns to each input that shares any with an earlier one.
void separate(Script& script, std::vector<Relation>& inputs) {
  for (size_t i = 1; i < inputs.size(); ++i) {
    Relation& input = inputs[i];
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (script.plan.share_columns(inputs[earlier].node, input.node)) {
        const std::vector<ExprPtr> values = input.row.values();
        const std::vector<Column> columns = plan::new_columns(script.plan, values);
        input.node = script.plan.add(plan::Union{{{input.node, values}}, columns});
        input.row = input.row.with_values(column_values(columns));
      }
    }
  }
}

/// An outer join makes only columns null, so a constant or a tuple of columns must become one first.
void prepare_for_padding(Script& script, Relation& input, const ast::KeyedInput& written) {
  if (!input.row.has_schema()) {
    throw Error{Diagnostic{"an outer join needs a schema for this input, to know how many nulls stand in for a row",
                           written.input.alias.span, "name its fields with AS"}};
  }
  Computation computation{script.plan};
  std::vector<ExprPtr> values = input.row.values();
  for (ExprPtr& value : values) {
    value = computation.column(value);
  }
  input.node = computation.finish(input.node);
  input.row = input.row.with_values(values);
}

/// Joins each input in turn to the first. With no keys it is a cross product.
Relation chain(Script& script, const std::vector<Relation>& inputs, const std::vector<Row>& keys, plan::JoinKind kind,
               Stage stage, const Span& span, bool keep_order = false) {
  plan::NodeId node = inputs[0].node;
  std::vector<Term> terms;
  append_prefixed(terms, inputs[0].row, inputs[0].name);
  for (size_t i = 1; i < inputs.size(); ++i) {
    node = script.plan.add(plan::Join{node, inputs[i].node, key_parts(keys[0]), key_parts(keys[i]), kind, keep_order});
    append_prefixed(terms, inputs[i].row, inputs[i].name);
  }
  const Row row{std::move(terms)};
  row.check_distinct_names(span);
  return script.compute(node, row, stage);
}

plan::JoinKind join_kind(ast::JoinSide side) {
  switch (side) {
    case ast::JoinSide::left: return plan::JoinKind::left;
    case ast::JoinSide::right: return plan::JoinKind::right;
    case ast::JoinSide::full: return plan::JoinKind::full;
    default: return plan::JoinKind::inner;
  }
}

}  // namespace

Relation bind(Script& script, const ast::Join& join, const ast::Operator& op) {
  const std::string strategy = check_strategy(
      join.strategy, {"hash", "default", "replicated", "repl", "bloom", "skewed", "merge", "merge-sparse"});
  if (join.inputs.size() < 2) {
    fail_at(op.span, "JOIN needs at least two inputs");
  }
  if (join.side != ast::JoinSide::inner && join.inputs.size() > 2) {
    fail_at(op.span, "an outer join takes exactly two inputs");
  }
  std::vector<Relation> inputs = bind_keyed_inputs(script, join.inputs);
  separate(script, inputs);
  if (join.side == ast::JoinSide::right || join.side == ast::JoinSide::full) {
    prepare_for_padding(script, inputs[0], join.inputs[0]);
  }
  if (join.side == ast::JoinSide::left || join.side == ast::JoinSide::full) {
    prepare_for_padding(script, inputs[1], join.inputs[1]);
  }
  // These strategies join the rows of the first input wherever they already are.
  const bool in_place = strategy.starts_with("repl") || strategy.starts_with("merge");
  return chain(script, inputs, bind_keys(script, join.inputs, inputs), join_kind(join.side),
               in_place ? inputs[0].stage : shuffle(op), op.span, in_place);
}

Relation bind(Script& script, const ast::Cross& cross, const ast::Operator& op) {
  std::vector<Relation> inputs = bind_inputs(script, cross.inputs);
  separate(script, inputs);
  return chain(script, inputs, std::vector<Row>(inputs.size()), plan::JoinKind::inner, shuffle(op), op.span);
}

}  // namespace trotter::pig::binding
