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

void Plan::name_column(ColumnId column, std::string_view name) {
  if (name_of(column).empty()) {
    names_.resize(next_column_);
    names_[static_cast<size_t>(column)] = name;
  }
}

std::string_view Plan::name_of(ColumnId column) const {
  const auto index = static_cast<size_t>(column);
  return index < names_.size() ? names_[index] : std::string_view{};
}

}  // namespace trotter::plan
