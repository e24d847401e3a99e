#pragma once

#include <span>
#include <vector>

#include "storage/catalog/table_files.hpp"
#include "storage/table/table_use.hpp"
#include "udf/expr/expr.hpp"

// Which partitions and buckets a scan must read. In conditions, the partition keys follow the table's columns.

namespace trotter::tables {

/// The equalities among `conditions` that the catalog's index can look up.
PartitionFilter partition_filter(const Table& table, std::span<const ExprPtr> conditions);

/// One key's value in each partition, in the key's type.
Vector partition_values(const Table& table, size_t key, std::span<const PartitionValues> partitions,
                        const Environment& environment, Arena& arena);

/// Removes the partitions that can have no row for which all the conditions hold. `values` gives a key's values in the
/// type that the conditions see.
void prune_partitions(const Table& table, std::vector<Partition>& partitions, std::span<const ExprPtr> conditions,
                      const std::function<Vector(size_t key, std::span<const PartitionValues>, Arena&)>& values);

/// Removes the files of buckets that hold no row of the sample, if the files' names show their buckets.
void prune_buckets(const Table& table, PartitionFiles& listed, BucketSample sample);

}  // namespace trotter::tables
