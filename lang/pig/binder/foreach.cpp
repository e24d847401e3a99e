// FOREACH. Each command of a block is an expression over the row's bags.

#include "lang/pig/binder/generate.hpp"
#include "lang/pig/binder/statements.hpp"
#include "udf/core/operations.hpp"

namespace trotter::pig::binding {
namespace {

/// A bag with `row` once for each combination of the loops' elements. Requires a loop.
ExprPtr comprehension(std::span<const Loop> loops, const Row& row) {
  const Loop& loop = loops.front();
  if (loops.size() == 1) {
    return make_transform(loop.list, loop.element.id, row.tuple());
  }
  return make_op(op::list_flatten, {make_transform(loop.list, loop.element.id, comprehension(loops.subspan(1), row))});
}

/// Binds one command of a block, giving what its alias then stands for.
class Block {
 public:
  Block(const Scope& scope, const std::string& alias) : scope_{scope}, alias_{alias} {}

  /// An alias names the bags that it is given by projection, but no other expression.
  Term operator()(const ast::Expr& expr) const {
    const Term term = scope_.bind(expr);
    return expr.kind == ast::ExprKind::project && term.type() == Kind::list ? Term{alias_, term.expr} : term;
  }

  Term operator()(const ast::NestedFilter& filter) const {
    const auto [loop, inside] = open(filter.input, "FILTER");
    return {alias_, make_select(loop.list, loop.element.id, inside.condition(filter.condition))};
  }

  Term operator()(const ast::NestedOrder& order) const {
    if (order.comparator) {
      fail_java("ORDER ... USING", order.comparator->name);
    }
    const auto [loop, inside] = open(order.input, "ORDER");
    SortKeys by = inside.sort_keys(order.keys);
    return {alias_, make_sort(loop.list, loop.element.id, std::move(by.keys), std::move(by.orders))};
  }

  Term operator()(const ast::NestedDistinct& distinct) const {
    return {alias_, make_op(op::list_distinct, {bag(distinct.input, "DISTINCT")})};
  }

  Term operator()(const ast::NestedLimit& limit) const {
    ExprPtr input = bag(limit.input, "LIMIT");
    return {alias_, head_of(std::move(input), scope_.row_count(limit.count))};
  }

  Term operator()(const ast::NestedCross& cross) const {
    std::vector<Loop> loops;
    std::vector<Term> terms;
    for (const ast::Expr& input : cross.inputs) {
      const Term source = scope_.bind(input);
      loops.push_back(scope_.script().loop_over(as_bag(source, "a nested CROSS", input.span)));
      append_prefixed(terms, Row::of_tuple(loops.back().variable()),
                      source.name.empty() ? nameless_prefix : source.name);
    }
    return {alias_, comprehension(loops, Row{std::move(terms)})};
  }

  Term operator()(const ast::NestedForeach& foreach) const {
    const auto [loop, inside] = open(foreach.input, "FOREACH");
    Generated generated = generate(inside, foreach.items, nullptr);
    generated.loops.insert(generated.loops.begin(), loop);
    return {alias_, comprehension(generated.loops, generated.row)};
  }

 private:
  ExprPtr bag(const ast::Expr& input, std::string_view command) const {
    return as_bag(scope_.bind(input), fmt::format("a nested {}", command), input.span);
  }

  std::pair<Loop, Scope> open(const ast::Expr& input, std::string_view command) const {
    const Loop loop = scope_.script().loop_over(bag(input, command));
    return {loop, scope_.inside(loop, input.kind == ast::ExprKind::field ? input.text : "")};
  }

  const Scope& scope_;
  const std::string& alias_;
};

}  // namespace

Relation bind(Script& script, const ast::Foreach& foreach, const ast::Operator& /*op*/) {
  const Relation input = bind_input(script, foreach.input);
  Scope scope{script, input};
  std::map<std::string, Type> block_aliases;
  for (const ast::NestedCommand& command : foreach.commands) {
    Term term = located(command.span, [&] { return std::visit(Block{scope, command.alias.text}, command.value); });
    block_aliases.insert_or_assign(command.alias.text, term.type());
    scope.define(command.alias.text, std::move(term));
  }

  Computation before{script.plan};
  const Generated generated = generate(scope, foreach.items, &before);
  plan::NodeId node = before.finish(input.node);
  for (const Loop& loop : generated.loops) {
    node = script.plan.add(plan::Unnest{node, loop.list, loop.element});
  }
  Relation result = script.compute(node, generated.row, input.stage);
  result.block_aliases = std::move(block_aliases);
  return result;
}

}  // namespace trotter::pig::binding
