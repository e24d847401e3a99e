#pragma once

#include <span>
#include <vector>

#include "runtime/pipeline.hpp"
#include "runtime/vector/key_sort.hpp"

// A row is stored once, as its sort key followed by its encoded values, and only entries that point to it move. The
// key ends with the row's place in the input, which keeps ties in order and lets one hot key span many buckets.
// An entry's `row` holds the size of the key and values together.

namespace trotter {

/// The rows of one range of keys, in no order.
struct Bucket {
  std::span<SortEntry> entries;
  /// How many rows have lower keys.
  size_t rows_before = 0;
};

/// Entries dealt into ranges of keys that hold about as many each.
class Buckets {
 public:
  /// Requires at least one entry. Up to `tasks` threads share the work.
  Buckets(std::span<const std::span<SortEntry>> pieces, size_t count, size_t tasks, Execution& execution);

  [[nodiscard]] size_t size() const { return starts_.size() - 1; }
  Bucket operator[](size_t index) const;
  /// No key of the bucket is below this, and every key of an earlier one is.
  [[nodiscard]] std::string_view least_key(size_t index) const {
    return index == 0 ? "" : splitters_[index - 1].text();
  }

 private:
  std::vector<SortEntry> splitters_;
  Block entries_;
  /// Where each bucket starts in `entries_`, and then the end.
  std::vector<size_t> starts_{0};
};

}  // namespace trotter
