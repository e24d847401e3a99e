#include "operators/execute.hpp"

#include "lang/optimiser/optimiser.hpp"
#include "lang/plan/structure.hpp"
#include "operators/lower.hpp"
#include "storage/fs/paths.hpp"

namespace trotter {
namespace {

using namespace plan;

ScanInputs list_files(Plan& plan, const std::vector<NodeId>& outputs, const Environment& environment) {
  ScanInputs inputs;
  const Graph graph{plan, outputs};
  for (const NodeId id : graph.order()) {
    if (auto* scan = plan.get_if<Scan>(id)) {
      auto& [loader, files] = inputs[id];
      located(scan->span, [&] {
        loader = find_format(scan->format.name)->make_loader(scan->format.options, scan->locations, environment);
        auto chosen = loader->choose_files(scan->conditions);
        files = chosen ? std::move(*chosen) : list_inputs(scan->locations, environment);
      });
      for (const InputFile& file : files) {
        scan->bytes += file.size;
      }
    }
  }
  return inputs;
}

void check_stores(const Plan& plan, const std::vector<NodeId>& outputs, const Environment& environment) {
  std::set<std::string> folders;
  for (const NodeId id : outputs) {
    const Output& output = *plan.get_if<Output>(id);
    if (output.target != Output::Target::files) {
      continue;
    }
    located(output.span, [&] {
      if (!output.store.folder.empty() && !folders.insert(output.store.folder).second) {
        fail("an earlier STORE also writes to {}", quote(output.store.folder));
      }
      find_format(output.format.name)
          ->make_storer(output.format.options, environment)
          ->check({output.store, output.rows.schema});
    });
  }
}

}  // namespace

std::vector<std::optional<Diagnostic>> execute(Plan plan, const std::vector<NodeId>& outputs,
                                               const Environment& environment, const std::atomic<bool>& cancelled) {
  ScanInputs inputs;
  const auto size_scans = [&] { inputs = list_files(plan, outputs, environment); };
  if (environment.settings.flag("trotter.optimiser", true)) {
    optimise(plan, outputs, size_scans);
  } else {
    size_scans();
  }
  check_stores(plan, outputs, environment);
  Execution execution{environment, cancelled};
  Scalars scalars;
  Dataflow flow;
  const std::vector<Stage*> sinks = lower(plan, outputs, inputs, flow, scalars, execution);
  flow.run(execution, !environment.settings.flag("stop.on.failure", false));

  std::vector<std::optional<Diagnostic>> failures;
  for (const Stage* sink : sinks) {
    if (!sink->is_over()) {
      internal_error("an output was never run");
    }
    failures.push_back(sink->failure);
  }
  return failures;
}

}  // namespace trotter
