#pragma once

#include <list>
#include <mutex>

#include "operators/hash/spilled_partitions.hpp"
#include "operators/hash_join.hpp"

namespace trotter {

/// A join whose build side does not fit in memory. Both sides go to disk by hash partition, and are joined a partition
/// at a time. Where one key is too large even so, its build rows are taken a part at a time, each past all its probes.
class SpilledJoin final : public HeldRows {
 public:
  SpilledJoin(const JoinShape& shape, Execution& execution);

  // Each thread takes a writer for itself. They last until `flush`.
  PartitionWriter& build_writer() { return add_writer(build_); }
  PartitionWriter& probe_writer() { return add_writer(probe_); }
  void flush();

  static void write_build_row(PartitionWriter& writer, const Key& key, std::string_view values);
  static void write_probe_row(PartitionWriter& writer, const Key& key, std::string_view values);

  size_t count_morsels(Execution& execution) override;
  void read_morsel(size_t index, Worker& worker, Consumer& out) override;

 private:
  PartitionWriter& add_writer(SpilledPartitions& side);
  void join(const SpillFile& file, const SpilledRecords& build, const SpilledRecords& probe, Worker& worker,
            Consumer& out) const;

  const JoinShape& shape_;
  std::vector<Type> probe_types_;
  Execution& execution_;
  SpillFile file_;
  SpilledPartitions build_{file_};
  SpilledPartitions probe_{file_};
  std::mutex mutex_;
  std::list<PartitionWriter> writers_;
  /// The partitions that hold rows.
  std::vector<size_t> morsels_;
};

}  // namespace trotter
