#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "lang/plan/explain.hpp"
#include "runtime/environment.hpp"
#include "runtime/error.hpp"

namespace trotter {

/// Runs the Output nodes `outputs` together, sharing whatever they have in common, and optimised unless
/// `trotter.optimiser` is false.
///
/// It first checks every input and output, and throws Error before any work if one is wrong. After that it returns
/// each output's failure, if it had one: such an output leaves nothing behind, and those that do not depend on the
/// failed work go on, unless `stop.on.failure` is true. Setting `cancelled` fails all that have not finished.
///
/// If the environment has a tally, the job's warnings and summary then go to standard error.
std::vector<std::optional<Diagnostic>> execute(plan::Plan plan, const std::vector<plan::NodeId>& outputs,
                                               const Environment& environment, const std::atomic<bool>& cancelled);

struct ExplainOptions {
  plan::Drawing drawing = plan::Drawing::tree;
  /// Whether to run the plan, with its outputs' rows thrown away, and show what each node did.
  bool analyses = false;
};

/// The plan that `execute` would run, as text. Unless it is analysed, inputs that do not exist yet count as empty.
std::string explain_execution(plan::Plan plan, const std::vector<plan::NodeId>& outputs, ExplainOptions options,
                              const Environment& environment, const std::atomic<bool>& cancelled);

}  // namespace trotter
