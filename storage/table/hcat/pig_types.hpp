#pragma once

#include <string>

#include "storage/format/rows/parts.hpp"
#include "storage/table/table_loader.hpp"

// Hive's types as Pig's and back, by HCatalog's rules.

namespace trotter::tables {

/// An array is a bag, a struct is a tuple, and a map has string keys and untyped values. Throws Error for a union.
Translation to_pig(const Field& column, const Environment& environment);

/// What becomes of a value that its column's type cannot hold, such as 300 in a TINYINT.
struct RangePolicy {
  /// If not, it becomes null.
  bool fails = false;
  Warning warning;
};

/// Throws Error, naming the column, unless HCatalog stores a `from` in it.
hive::Cast from_pig(Type from, const Field& column, const RangePolicy& policy, const Environment& environment);

}  // namespace trotter::tables
