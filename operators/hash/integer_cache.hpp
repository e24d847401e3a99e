#pragma once

#include <functional>
#include <span>

#include "runtime/vector/vector.hpp"

namespace trotter {

/// Remembers the records of a key that is one integer, by its low bits. Ids that lie close then need no hashing.
class IntegerCache {
 public:
  using Lookup = std::function<void(const Batch& keys, char** records)>;

  explicit IntegerCache(MemoryBudget& budget) : budget_{budget} {}

  /// Gives each key its record, and leaves to `lookup` those that it does not know, or keys of any other type.
  void find(const Batch& keys, char** records, const Lookup& lookup, Arena& scratch);
  /// Forgets the records.
  void clear() { entries_ = {}; }

 private:
  template <class Integer>
  size_t find_integers(const Vector& keys, char** records, const Lookup& lookup, Arena& scratch);

  MemoryBudget& budget_;
  Block entries_;
  /// How many rows to leave to `lookup` before trying again. A small input never pays for the entries.
  size_t rest_ = 1 << 15;
  // Of the latest trial.
  size_t rows_ = 0;
  size_t misses_ = 0;
};

}  // namespace trotter
