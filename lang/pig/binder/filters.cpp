// FILTER, SAMPLE, SPLIT and ASSERT.

#include "lang/pig/binder/scope.hpp"
#include "lang/pig/binder/statements.hpp"
#include "udf/core/operations.hpp"

namespace trotter::pig::binding {
namespace {

Relation keep_where(Script& script, const Relation& input, ExprPtr condition) {
  return input.through(script.plan.add(plan::Filter{input.node, std::move(condition)}));
}

}  // namespace

Relation bind(Script& script, const ast::Filter& filter, const ast::Operator& /*op*/) {
  const Relation input = bind_input(script, filter.input);
  return keep_where(script, input, Scope{script, input}.condition(filter.condition));
}

Relation bind(Script& script, const ast::Sample& sample, const ast::Operator& /*op*/) {
  const Relation input = bind_input(script, sample.input);
  const Span& span = sample.fraction.span;
  const ExprPtr fraction = Scope{script, input}.bind(sample.fraction).expr;
  if (!fraction->type.is_number() && !fraction->type.is_untyped()) {
    fail_at(span, "SAMPLE needs a number, but this is of type {}", spell(fraction->type));
  }
  const ExprPtr draw = call_builtin(script, "RANDOM", {}, span).expr;
  return keep_where(script, input, make_op(op::less, {draw, make_cast(fraction, Kind::float64, span)}));
}

void bind_split(Script& script, const ast::Split& split) {
  const Relation input = bind_input(script, split.input);
  const Scope scope{script, input};
  std::vector<ExprPtr> conditions;
  for (const ast::SplitBranch& branch : split.branches) {
    conditions.push_back(scope.condition(branch.condition));
  }
  for (size_t i = 0; i < conditions.size(); ++i) {
    script.define(split.branches[i].alias.text, keep_where(script, input, conditions[i]));
  }
  if (split.otherwise) {
    const ExprPtr taken = conditions.empty() ? boolean_constant(false) : any_holds(conditions);
    const ExprPtr rest = split.otherwise_all ? make_or(is_null(taken), negation(taken)) : negation(taken);
    script.define(split.otherwise->text, keep_where(script, input, rest));
  }
}

void bind_assert(Script& script, const ast::Assert& assertion, const Span& span) {
  const Relation input = bind_input(script, assertion.input);
  const ExprPtr condition = Scope{script, input}.condition(assertion.condition);
  const ExprPtr message = text_constant(assertion.message.value_or(""));
  Relation checked = keep_where(script, input, make_op(op::assert_true, {condition, message}, {}, span));
  script.pending_outputs.push_back(script.plan.add(plan::Output{
      .input = checked.node,
      .rows = row_shape(Row{}),
      .target = plan::Output::Target::nowhere,
      .span = span,
  }));

  // What is made of the alias from here on fails with the assertion, and so stores nothing.
  if (const std::string& alias = assertion.input.alias.text; !alias.empty()) {
    checked.name = input.name;
    script.define(alias == "@" ? script.last_alias : alias, std::move(checked));
  }
}

}  // namespace trotter::pig::binding
