#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "operators/hash/group_table.hpp"
#include "operators/hash/spilled_partitions.hpp"
#include "udf/function.hpp"

namespace trotter {

/// An aggregator, and where in a record its state is.
struct Measure {
  std::shared_ptr<const Aggregator> aggregator;
  size_t offset;
};

/// An aggregate's records on disk. Each is followed by what its states kept outside themselves.
class SpilledGroups {
 public:
  SpilledGroups(RecordLayout layout, std::span<const Measure> measures, Execution& execution);

  /// Writes out a table's records, and empties it. Several threads may do so at once.
  void take(GroupTable& table, Worker& worker);

  const SpilledRecords& operator[](size_t partition) const { return partitions_[partition]; }

  /// Calls `visit(records, heap)` for a share of `spilled` at a time, which has all the records of its keys.
  void read(const SpilledRecords& spilled, Worker& worker,
            const std::function<void(std::span<char*>, Arena&)>& visit) const;

 private:
  void write(std::span<char* const> records, ByteBuffer& out, Arena& scratch) const;
  std::span<char*> load_all(const SpillFile& file, const SpilledRecords& spilled, Arena& heap, Worker& worker) const;

  RecordLayout layout_;
  /// Those whose states are not flat.
  std::vector<Measure> saved_;
  SpillFile file_;
  SpilledPartitions partitions_{file_};
};

}  // namespace trotter
