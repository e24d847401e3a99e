#pragma once

#include <span>
#include <vector>

#include "lang/pig/binder/scope.hpp"

namespace trotter::pig::binding {

/// What a GENERATE makes of one row: `row` once for each combination of the loops' elements.
struct Generated {
  std::vector<Loop> loops;
  Row row;
};

/// If there is a `before`, it is given whatever should be worked out once, before the loops multiply the rows.
Generated generate(const Scope& scope, std::span<const ast::GenerateItem> items, Computation* before);

}  // namespace trotter::pig::binding
