#pragma once

#include <memory>
#include <vector>

#include "runtime/pipeline.hpp"

namespace trotter::tables {

/// The morsels of each source in turn.
std::unique_ptr<Source> chain_sources(std::vector<std::unique_ptr<Source>> sources);

}  // namespace trotter::tables
