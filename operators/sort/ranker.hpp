#pragma once

#include <condition_variable>
#include <mutex>
#include <string>

#include "operators/sort/buckets.hpp"

namespace trotter {

/// Gives rows with equal keys one rank. Such rows may span buckets, so each bucket hands its last key on to the next.
class Ranker {
 public:
  explicit Ranker(bool dense) : dense_{dense} {}

  /// Fills `ranks` for a sorted bucket. It waits until the bucket before this one has been ranked.
  void rank(size_t index, const Bucket& sorted, std::span<int64_t> ranks, const Execution& execution);

 private:
  bool dense_;
  std::mutex mutex_;
  std::condition_variable advanced_;
  size_t turn_ = 0;
  std::string last_key_;
  int64_t last_rank_ = 0;
};

}  // namespace trotter
