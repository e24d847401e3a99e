#include "operators/execute.hpp"

#include "lang/optimiser/optimiser.hpp"
#include "lang/optimiser/used_fields.hpp"
#include "lang/plan/explain.hpp"
#include "lang/plan/structure.hpp"
#include "operators/lower.hpp"
#include "storage/fs/paths.hpp"
#include "udf/lua/user_functions.hpp"

namespace trotter {
namespace {

using namespace plan;

ScanInput open_scan(Scan& scan, const Environment& environment) {
  ScanInput input{find_format(scan.format.name)->make_loader(scan.format.options, scan.locations, environment)};
  auto chosen = input.loader->choose_files(scan.conditions);
  input.files = chosen ? std::move(*chosen) : list_inputs(scan.locations, environment);
  for (const InputFile& file : input.files) {
    scan.bytes += file.size;
  }
  return input;
}

/// Each step of a pipeline calls the next, so a chain of them takes stack.
void check_depth(const Plan& plan, const std::vector<NodeId>& outputs) {
  constexpr size_t deepest = 50'000;
  if (plan.size() <= deepest) {
    return;
  }
  const Graph graph{plan, outputs};
  std::map<NodeId, size_t> depths;
  for (const NodeId id : graph.order()) {
    if (++depths[id] > deepest) {
      throw Error{{.message = fmt::format("this job chains more than {} operations", deepest),
                   .hint = "store a result part of the way along, and load it again"}};
    }
    for (const NodeId consumer : graph.consumers(id)) {
      depths[consumer] = std::max(depths[consumer], depths[id]);
    }
  }
}

/// Optimises the plan, and on the way calls `open` for each scan that is needed.
void prepare(Plan& plan, const std::vector<NodeId>& outputs, const Environment& environment,
             const std::function<void(NodeId, Scan&)>& open) {
  check_depth(plan, outputs);
  const auto open_scans = [&] {
    const Graph graph{plan, outputs};
    for (const NodeId id : graph.order()) {
      if (auto* scan = plan.get_if<Scan>(id)) {
        located(scan->span, [&] { open(id, *scan); });
      }
    }
  };
  if (environment.settings.flag("trotter.optimiser", true)) {
    optimise(plan, outputs, open_scans);
  } else {
    open_scans();
  }
}

void push_nested_fields(const Plan& plan, const std::vector<NodeId>& outputs, const ScanInputs& inputs) {
  const Graph graph{plan, outputs};
  for (const auto& [id, input] : inputs) {
    if (auto* loader = dynamic_cast<NestedLoader*>(input.loader.get())) {
      loader->use_only(used_fields(plan, graph, *plan.get_if<Scan>(id)));
    }
  }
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
  prepare(plan, outputs, environment, [&](NodeId id, Scan& scan) { inputs[id] = open_scan(scan, environment); });
  push_nested_fields(plan, outputs, inputs);
  check_stores(plan, outputs, environment);
  Execution execution{environment, cancelled};
  const UserFunctions::Job lua_job{execution};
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

std::string explain_execution(Plan plan, const std::vector<NodeId>& outputs, const Environment& environment) {
  prepare(plan, outputs, environment, [&](NodeId, Scan& scan) {
    try {
      open_scan(scan, environment);
    } catch (const Error&) {
      scan.bytes = 0;
    }
  });
  return explain(plan, outputs);
}

}  // namespace trotter
