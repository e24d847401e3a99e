#pragma once

#include <string>
#include <vector>

#include "lang/plan/plan.hpp"

namespace trotter::plan {

/// The nodes that `roots` need, one on a line and inputs first.
std::string explain(const Plan& plan, const std::vector<NodeId>& roots);

}  // namespace trotter::plan
