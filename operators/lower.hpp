#pragma once

#include <vector>

#include "lang/plan/plan.hpp"
#include "operators/dataflow.hpp"
#include "storage/fs/files.hpp"

namespace trotter {

/// A Scan's loader, and the files that it is to read.
struct ScanInput {
  std::unique_ptr<Loader> loader;
  std::vector<InputFile> files;
  /// The same files as they were when listed, unless the loader chose them and so answers for them itself.
  std::vector<FoundFile> found;
};
using ScanInputs = std::map<plan::NodeId, ScanInput>;
using Accounts = std::map<plan::NodeId, Account>;

/// Adds to `flow` the stages that compute `outputs`, and returns the sink of each. `accounts` and `scalars` must
/// outlive the run.
std::vector<Stage*> lower(const plan::Plan& plan, const std::vector<plan::NodeId>& outputs, const ScanInputs& inputs,
                          Dataflow& flow, Accounts& accounts, Scalars& scalars, Execution& execution);

}  // namespace trotter
