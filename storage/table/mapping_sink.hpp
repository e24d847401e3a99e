#pragma once

#include <functional>
#include <memory>

#include "runtime/pipeline.hpp"

namespace trotter::tables {

/// Each thread calls its own copy.
using BatchMapping = std::function<Batch(const Batch& rows, Arena& arena)>;

/// A sink that gives `next` what `mapping` makes of each batch.
std::unique_ptr<Sink> make_mapping_sink(BatchMapping mapping, std::unique_ptr<Sink> next);

}  // namespace trotter::tables
