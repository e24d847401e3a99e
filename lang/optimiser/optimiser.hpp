#pragma once

#include <vector>

#include "lang/plan/plan.hpp"

namespace trotter::plan {

/// Rewrites the plan so that `roots` give the same rows for less work. The roots keep their ids.
void optimise(Plan& plan, const std::vector<NodeId>& roots);

}  // namespace trotter::plan
