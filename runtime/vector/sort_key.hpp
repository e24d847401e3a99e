#pragma once

#include <span>
#include <string_view>

#include "runtime/vector/vector.hpp"

namespace trotter {

struct SortOrder {
  bool descending = false;
  /// Null counts as the highest value of the column, not the lowest.
  bool nulls_highest = false;

  bool operator==(const SortOrder&) const = default;
};

/// For each row, padded bytes whose order is the rows' order and which are equal exactly when the rows are equal.
/// This is the one definition of order and equality for values of every type:
/// - Null is lowest, and equals null. NaN is highest and equals itself. -0.0 is below 0.0.
/// - Text goes by bytes, decimals by value, and datetimes by instant.
/// - Tuples, bags and maps go by size and then by member. The order within a bag or map does not count.
/// - Arrays go by member, and then by size.
/// No key is a prefix of another. Columns past the end of `orders` ascend.
std::span<std::string_view> sort_keys(const Batch& batch, std::span<const SortOrder> orders, Arena& arena);

inline std::span<std::string_view> sort_keys(const Vector& vector, Arena& arena) {
  return sort_keys({{&vector, 1}, vector.size}, {}, arena);
}

}  // namespace trotter
