#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lang/plan/plan.hpp"

namespace trotter::plan {

enum class Drawing : uint8_t {
  /// Each node on a line, above its inputs.
  tree,
  /// For Graphviz.
  dot,
};

/// What a node did when it ran.
struct Measures {
  uint64_t rows = 0;
  double seconds = 0;
  uint64_t memory = 0;
};

/// The nodes that `roots` need, with the measures of those that have any.
std::string explain(const Plan& plan, const std::vector<NodeId>& roots, Drawing drawing,
                    const std::map<NodeId, Measures>& measures = {});

/// What a node does, on one line and in the script's names.
std::string describe(const Plan& plan, NodeId id);

}  // namespace trotter::plan
