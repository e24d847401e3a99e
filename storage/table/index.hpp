#pragma once

#include <atomic>
#include <functional>

#include "runtime/environment.hpp"
#include "storage/catalog/model.hpp"

namespace trotter::tables {

/// ALTER INDEX ... REBUILD: records, under the index's location, the range of its columns' values in each block of each
/// file. If there is a `wanted`, only the partitions that it picks are rebuilt. The caller must hold no catalog lock.
void rebuild_index(const Table& table, const TableIndex& index, const std::function<bool(const Partition&)>& wanted,
                   const Environment& environment, const std::atomic<bool>& cancelled);

}  // namespace trotter::tables
