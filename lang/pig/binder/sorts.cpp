// ORDER, LIMIT and RANK.

#include "lang/pig/binder/scope.hpp"
#include "lang/pig/binder/statements.hpp"

namespace trotter::pig::binding {
namespace {

plan::Sort sort_by(Script& script, const Relation& input, std::span<const ast::SortKey> keys) {
  SortKeys by = Scope{script, input}.sort_keys(keys);
  return {input.node, std::move(by.keys), std::move(by.orders)};
}

}  // namespace

Relation bind(Script& script, const ast::Order& order, const ast::Operator& op) {
  if (order.comparator) {
    fail_java("ORDER ... USING", order.comparator->name);
  }
  const Relation input = bind_input(script, order.input);
  return {script.plan.add(sort_by(script, input, order.keys)), input.row, shuffle(op)};
}

Relation bind(Script& script, const ast::Limit& limit, const ast::Operator& /*op*/) {
  const Relation input = bind_input(script, limit.input);
  const ExprPtr count = Scope{script, Row{}, ""}.row_count(limit.count);
  return {
      script.plan.add(plan::Sort{.input = input.node, .limit = count}), input.row, {.shuffled = true, .parallel = 1}};
}

Relation bind(Script& script, const ast::Rank& rank, const ast::Operator& op) {
  using Numbering = plan::Sort::Numbering;
  const Relation input = bind_input(script, rank.input);
  const Column number{script.plan.new_column(), Kind::int64};
  plan::Sort sort = sort_by(script, input, rank.keys);
  sort.number = number.id;
  sort.numbering = rank.keys.empty() ? Numbering::row_number : rank.dense ? Numbering::dense_rank : Numbering::rank;

  std::vector<Term> terms = input.row.terms();
  terms.insert(terms.begin(), {"rank_" + input.name, make_column(number)});
  // Hadoop numbers the rows in a last job that has no reducers.
  const Stage stage{.shuffled = false, .parallel = op.parallel.value_or(0)};
  return script.compute(script.plan.add(std::move(sort)), Row{std::move(terms)}, stage);
}

}  // namespace trotter::pig::binding
