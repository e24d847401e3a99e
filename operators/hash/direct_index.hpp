#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "operators/hash/join_table.hpp"

namespace trotter {

/// Finds build rows by subtraction, where the key is one integer and the keys lie close, as a dimension's ids do.
class DirectIndex {
 public:
  /// Nothing if the keys are of another type, or too far apart.
  static std::optional<DirectIndex> of(const JoinTable& table, std::span<const Type> keys, MemoryBudget& budget);

  /// As JoinTable::find.
  std::span<char*> find(const Vector& keys, Arena& arena) const;

 private:
  DirectIndex(int64_t least, size_t span, MemoryBudget& budget);

  [[nodiscard]] char** rows() const { return reinterpret_cast<char**>(block_.data()); }

  int64_t least_;
  /// How many keys it has room for. One more slot stays empty, for all other keys.
  size_t span_;
  Block block_;
};

}  // namespace trotter
