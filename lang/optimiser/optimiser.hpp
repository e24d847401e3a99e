#pragma once

#include <functional>
#include <vector>

#include "lang/plan/plan.hpp"

namespace trotter::plan {

/// Rewrites the plan so that `roots` give the same rows for less work. The roots keep their ids.
/// Part way through, once the scans have their conditions, it calls `size_scans` to fill in their sizes.
void optimise(Plan& plan, const std::vector<NodeId>& roots, const std::function<void()>& size_scans);

}  // namespace trotter::plan
