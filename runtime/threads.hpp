#pragma once

#include <cstddef>
#include <functional>

#include "runtime/pipeline.hpp"

namespace trotter {

/// Lets the main thread's stack grow as large as a worker's, if the system allows.
void grow_main_stack();

/// Calls `work` on up to `most` of the execution's threads at once, and waits. With one, no thread is started.
/// The first exception sets `execution.failed`, and is rethrown here once all have returned.
void run_on_threads(Execution& execution, size_t most, const std::function<void()>& work);

/// Calls `work(index)` for each index below `count`, on all threads.
void for_each_index(Execution& execution, size_t count, const std::function<void(size_t)>& work);

}  // namespace trotter
