#pragma once

#include <memory>
#include <vector>

#include "storage/parquet/module/leaf_reader.hpp"
#include "storage/parquet/module/shape.hpp"

namespace trotter::parquet {

/// Makes vectors of one column, or of a part of one, from the levels and values of its leaves.
class ColumnReader {
 public:
  /// `shape` is what `select` made.
  ColumnReader(const OpenFile& file, const Shape& shape, const Settings& settings);

  /// It follows the file, and may not be the type that is wanted.
  [[nodiscard]] Type type() const { return type_; }

  /// As LeafReader::read.
  Vector read(int group, const RowChoice& rows, Arena& arena);

 private:
  /// Which of a leaf's entries stand for a slot of some vector.
  struct Place {
    /// The lists that the vector is within.
    uint8_t depth = 0;
    /// The level from which the innermost of them has an element.
    uint8_t defined = 0;
  };
  struct Assembled {
    Vector vector;
    /// Those of its first leaf.
    Entries entries;
  };

  Assembled assemble(int group, const RowChoice& rows, Place place, Arena& arena);
  /// A vector with its size and its nulls, and nothing else yet.
  Vector outline(const Entries& entries, Place place, Arena& arena) const;
  static const Range* ranges_of(const Entries& entries, const Vector& outline, Place place, Place inner,
                                size_t elements, Arena& arena);

  uint8_t present_;
  Type type_;
  std::unique_ptr<LeafReader> leaf_;
  std::vector<ColumnReader> children_;
};

}  // namespace trotter::parquet
