#pragma once

#include <vector>

#include "lang/plan/plan.hpp"
#include "operators/dataflow.hpp"

namespace trotter {

/// Adds to `flow` the stages that compute `outputs`, and returns the sink of each. `scalars` must outlive the run.
/// Requires that each Scan has its files.
std::vector<Stage*> lower(const plan::Plan& plan, const std::vector<plan::NodeId>& outputs, Dataflow& flow,
                          Scalars& scalars, Execution& execution);

}  // namespace trotter
