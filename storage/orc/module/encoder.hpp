#pragma once

#include <orc/Vector.hh>

#include "runtime/vector/vector.hpp"

namespace trotter::orc_files {

/// Fills the library's batches, whose text then points into the vectors. Early dates go into the Julian calendar.
struct BatchFiller {
  Arena& arena;
  /// How far the clock that is recorded as the writer's is behind UTC.
  int hours_west = 0;
  /// Set on meeting an instant in the last second of 1969. ORC stores that as it does the first of 1970.
  bool met_lost_second = false;

  void fill(orc::ColumnVectorBatch& batch, const Vector& values);

 private:
  void fill_nested(orc::ColumnVectorBatch& batch, const Vector& values);
  void fill_union(orc::UnionVectorBatch& batch, const Vector& values);
  void fill_timestamps(orc::TimestampVectorBatch& batch, const Vector& values);
};

}  // namespace trotter::orc_files
