#include "runtime/pipeline.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/error.hpp"

namespace trotter {

class SpillSpace {};

namespace {

size_t physical_memory() {
  return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

/// oneTBB knows this too, but asking starts it, and a small job needs no threads.
size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace

Execution::Execution(const Environment& environment, const std::atomic<bool>& cancelled)
    : environment{environment},
      cancelled{cancelled},
      memory{environment.settings.size("trotter.memory", physical_memory() / 10 * 8)},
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
