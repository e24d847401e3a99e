#include "lang/optimiser/optimiser.hpp"

#include "lang/optimiser/rules.hpp"
#include "udf/core/operations.hpp"
#include "udf/registry.hpp"

namespace trotter::plan {
namespace {

bool may_run_early(const Expr& call) {
  if (call.function->bound.cheap || call.calls(op::equal) || call.calls(op::not_equal)) {
    return true;
  }
  if (call.calls(op::cast)) {
    // Text that does not parse casts to null, but NaN cannot be made a decimal.
    return call.type != Kind::big_decimal && call.type != Kind::big_integer;
  }
  // SQL promises no order among conditions, so Hive's functions must expect any row.
  const std::string& name = call.function->name;
  return !FunctionRegistry::builtin().find(name) && FunctionRegistry::hive().find(name);
}

}  // namespace

void optimise(Plan& plan, const std::vector<NodeId>& roots, const std::function<void()>& size_scans) {
  const auto apply = [&](std::initializer_list<void (*)(Plan&, const Graph&)> rules) {
    for (const auto rule : rules) {
      rule(plan, Graph{plan, roots});
    }
  };
  apply({
      prune_columns,
      inline_aliases,
      // Before bags are folded, so that a bag that must be built holds only the fields that are used.
      narrow_unnests,
      fold_bags_into_aggregates,
      // The next two rules need to see that a bag is no longer built.
      prune_columns,
      drop_covered_inputs,
      turn_cogroups_into_joins,
      // Only now are the fields that a bag's tuples were asked for read from the rows themselves.
      push_fields_down,
      prune_columns,
      merge_limits,
      push_filters_down,
      // Leaves no empty node between the joins of one tree.
      prune_columns,
      tell_scans_their_conditions,
  });
  size_scans();
  apply({
      order_joins,
      choose_build_sides,
      // What is worth delaying past a join depends on which side is built.
      delay_computing,
      prune_columns,
      // Last, as the lists can no longer be pruned one by one.
      collect_together,
  });
}

bool is_harmless(const ExprPtr& expr) {
  bool harmless = expr->deterministic;
  rewrite(expr, [&](const ExprPtr& part) {
    harmless &= part->kind != ExprKind::scalar && (!part->function || may_run_early(*part));
    return part->cheap || !harmless ? part : nullptr;
  });
  return harmless;
}

void rewrite_node(Node& node, const Replacer& replace) {
  for (const Edge& edge : edges(node)) {
    for (ExprPtr* expr : edge.exprs) {
      *expr = rewrite(*expr, replace);
    }
  }
}

}  // namespace trotter::plan
