#pragma once

#include <parquet/schema.h>

#include <functional>

#include "runtime/environment.hpp"
#include "runtime/memory/arena.hpp"
#include "runtime/type.hpp"
#include "storage/parquet/module/footer.hpp"

// A leaf is a column of primitive values. They are decoded as "raw" slots: a bool, a number of the physical type, or a
// string_view of the bytes of any other.

namespace trotter::parquet {

/// The bytes of a raw slot.
size_t raw_width(pq::Type::type physical);
/// The bytes that a plain value takes in a page, or 0 for booleans and byte arrays.
size_t plain_width(const pq::ColumnDescriptor& column);

/// The Hive type that holds the leaf's values.
Type natural_type(const pq::ColumnDescriptor& column);

/// How raw slots become those of a Hive type.
struct LeafType {
  Type type;
  /// Absent where raw slots serve as they are. The text of a `string` is checked as it is decoded.
  std::function<void(const void* raw, size_t count, void* out, Arena& arena)> convert;
  /// Whether the least and greatest raw values give the least and greatest slots.
  bool keeps_order = true;
};

/// The natural type, except that `wanted` settles what bare bytes and numbers are, as a table's type does in Hive.
LeafType leaf_type(const pq::FileMetaData& footer, int leaf, Type wanted, const Settings& settings);

}  // namespace trotter::parquet
