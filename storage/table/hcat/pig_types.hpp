#pragma once

#include <string>

#include "storage/format/rows/parts.hpp"
#include "storage/table/table_loader.hpp"

// Hive's types as Pig's and back, by HCatalog's rules unless it says otherwise.

namespace trotter::tables {

/// Where loaders differ. The default is HCatalog's.
struct PigView {
  /// The names of a bag's tuple, and of the one field that wraps an element which is no struct. They are literals.
  std::string_view tuple_name = "innertuple";
  std::string_view field_name = "innerfield";
  /// If not, a map's values are untyped.
  bool typed_maps = false;
};

/// An array is a bag, a struct is a tuple, and a map has string keys. Throws Error for a union.
Translation to_pig(const Field& column, const Environment& environment, const PigView& view = {});

/// What becomes of a value that its column's type cannot hold, such as 300 in a TINYINT.
struct RangePolicy {
  /// If not, it becomes null.
  bool fails = false;
  Warning warning;
};

/// Throws Error, naming the column, unless HCatalog stores a `from` in it.
hive::Cast from_pig(Type from, const Field& column, const RangePolicy& policy, const Environment& environment);

/// The type of Hive's in which a file keeps one of Pig's. Untyped values are BINARY, a datetime is a TIMESTAMP, a
/// bigdecimal is a DECIMAL(38,18) and a biginteger is a DECIMAL(38,0). A bag of one field that is no tuple is an array
/// of that field, unless `keeps_tuples`. Throws Error for a tuple or bag that has no schema.
Type stored_type(const Field& field, bool keeps_tuples = false);

/// As `from_pig`, for any storer of files. A value that the column cannot hold is an error.
hive::Cast pig_to_stored(Type from, const Field& column, const Environment& environment);

}  // namespace trotter::tables
