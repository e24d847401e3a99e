#include "runtime/pipeline.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/spill/spill_space.hpp"

namespace trotter {

namespace {

/// oneTBB knows this too, but asking starts it, and a small job needs no threads.
size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace

Execution::Execution(const Environment& environment, const std::atomic<bool>& cancelled)
    : environment{environment},
      cancelled{cancelled},
      spill{std::make_unique<SpillSpace>(environment)},
      memory{spill->budget_bytes(), &spill->overflow},
      threads{std::min(environment.settings.size("trotter.threads", usable_cores()), 1024UZ)},
      batch_rows{std::min(environment.settings.size("trotter.batch.rows", 2048), 1UZ << 16)},
      morsel_bytes{std::min(environment.settings.size("trotter.morsel.bytes", 256UZ << 10), 1UZ << 28)} {}

Execution::~Execution() = default;

void Execution::check() const {
  if (stopping()) {
    fail("the job was cancelled");
  }
}

}  // namespace trotter
