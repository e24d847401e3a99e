#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "operators/sort/buckets.hpp"
#include "runtime/spill/spill_file.hpp"

namespace trotter {

/// A sort's rows on disk. A run is not sorted, only dealt into blocks by ranges of keys. So rows are still sorted just
/// once, and there is no merge: a bucket is the blocks of all runs that overlap its range.
class SpilledRuns {
 public:
  explicit SpilledRuns(Execution& execution) : execution_{execution}, file_{execution} {}

  /// Writes one run. Several threads may do so at once.
  void add(std::span<const std::span<SortEntry>> pieces);

  /// Once all runs are in: chooses the ranges of the buckets that the first `limit` rows lie in, and gives how many.
  size_t choose_buckets(size_t limit);
  Bucket read(size_t index, Arena& arena) const;

 private:
  struct StoredBlock {
    std::string least_key;
    Extent extent;
    size_t rows;
    /// In its run.
    size_t rows_before;
  };
  using Run = std::vector<StoredBlock>;

  Execution& execution_;
  SpillFile file_;
  std::mutex mutex_;
  std::vector<Run> runs_;
  /// The least key of each bucket.
  std::vector<std::string_view> bounds_;
};

}  // namespace trotter
