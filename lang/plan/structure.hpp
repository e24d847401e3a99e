#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "lang/plan/plan.hpp"

// What every kind of node has: inputs, expressions and columns.

namespace trotter::plan {

/// A node's use of the rows of one input.
struct Edge {
  NodeId* input;
  /// The expressions that read those rows. None is null. A join's condition, which reads both sides, is with the right.
  std::vector<ExprPtr*> exprs;
};

/// The pointers lead into `node`. A join's left side comes first.
std::vector<Edge> edges(Node& node);
std::vector<NodeId> inputs(const Node& node);
std::vector<ExprPtr> expressions(const Node& node);

/// The inputs whose columns a node passes on.
std::vector<NodeId> passed_inputs(const Node& node);
/// The columns that a node makes itself.
std::vector<Column> own_columns(const Node& node);

/// The part of a plan that some roots need, as it was when this was made.
class Graph {
 public:
  Graph(const Plan& plan, const std::vector<NodeId>& roots);

  /// Each node comes after its inputs, and after the scalars that it reads.
  [[nodiscard]] const std::vector<NodeId>& order() const { return order_; }
  /// The nodes that read a node's rows, once for each edge.
  [[nodiscard]] const std::vector<NodeId>& consumers(NodeId id) const { return consumers_[static_cast<size_t>(id)]; }
  /// The Scalar nodes that a node reads.
  [[nodiscard]] const std::vector<NodeId>& scalars(NodeId id) const { return scalars_[static_cast<size_t>(id)]; }
  /// The node that makes a column.
  [[nodiscard]] NodeId maker(ColumnId column) const { return makers_.at(column); }

 private:
  std::vector<NodeId> order_;
  std::vector<std::vector<NodeId>> consumers_;
  std::vector<std::vector<NodeId>> scalars_;
  std::map<ColumnId, NodeId> makers_;
};

/// A node and every node whose columns it passes on.
std::set<NodeId> column_makers(const Plan& plan, NodeId id);

/// For each node of the graph, those of its columns that something later reads, in the order of their ids.
std::map<NodeId, std::vector<Column>> live_columns(const Plan& plan, const Graph& graph);

}  // namespace trotter::plan
