#pragma once

#include <map>
#include <vector>

#include "lang/plan/structure.hpp"
#include "udf/expr/rewrite.hpp"

// A rule gets the plan and a graph of it that is up to date when the rule starts. It may add nodes, and change or
// replace those that are there; a node's id goes on standing for the same rows.

namespace trotter::plan {

void prune_columns(Plan& plan, const Graph& graph);
void inline_aliases(Plan& plan, const Graph& graph);
void narrow_unnests(Plan& plan, const Graph& graph);
void fold_bags_into_aggregates(Plan& plan, const Graph& graph);
void drop_covered_inputs(Plan& plan, const Graph& graph);
void turn_cogroups_into_joins(Plan& plan, const Graph& graph);
void push_fields_down(Plan& plan, const Graph& graph);
void push_filters_down(Plan& plan, const Graph& graph);
void tell_scans_their_conditions(Plan& plan, const Graph& graph);
void merge_limits(Plan& plan, const Graph& graph);
void order_joins(Plan& plan, const Graph& graph);
void choose_build_sides(Plan& plan, const Graph& graph);
void delay_computing(Plan& plan, const Graph& graph);
void collect_together(Plan& plan, const Graph& graph);

// What several rules need.

/// Whether an expression may be computed for rows that did not ask for it: it cannot fail, and has no effect.
bool is_harmless(const ExprPtr& expr);

void rewrite_node(Node& node, const Replacer& replace);

/// A guess at the bytes that each node gives.
std::map<NodeId, double> estimate_sizes(const Plan& plan, const Graph& graph);

}  // namespace trotter::plan
