#include "lang/plan/plan.hpp"

#include <algorithm>

#include "lang/plan/structure.hpp"

namespace trotter::plan {

NodeId Plan::add(Node node) {
  nodes_.push_back(std::move(node));
  return static_cast<NodeId>(nodes_.size() - 1);
}

bool Plan::share_columns(NodeId a, NodeId b) const {
  const std::set<NodeId> makers = column_makers(*this, a);
  return std::ranges::any_of(column_makers(*this, b), [&](NodeId id) { return makers.contains(id); });
}

}  // namespace trotter::plan
