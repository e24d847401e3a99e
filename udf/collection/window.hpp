#pragma once

#include <cstdint>

#include "runtime/vector/vector.hpp"

// Window functions. Each takes compact lists, whose every row is a partition in order, and gives one value for each
// of their elements, in time that is linear in the elements.

namespace trotter::window {

/// The elements from `before` before the current one to `after` after it, as far as the list goes.
struct Frame {
  /// Reaches past either end of any list.
  static constexpr int64_t unbounded = int64_t{1} << 40;

  int64_t before = unbounded;
  int64_t after = 0;
};

// These ignore nulls. All but `count` give null for a frame with nothing else.
Vector count(const Vector& lists, Frame frame, Arena& arena);
/// The elements are longs, doubles or big decimals, and so is their sum.
Vector sum(const Vector& lists, Frame frame, Arena& arena);
/// Likewise, but the average of longs is a double.
Vector average(const Vector& lists, Frame frame, Arena& arena);
Vector minimum(const Vector& lists, Frame frame, Arena& arena);
Vector maximum(const Vector& lists, Frame frame, Arena& arena);

Vector first_value(const Vector& lists, Frame frame, Arena& arena);
Vector last_value(const Vector& lists, Frame frame, Arena& arena);
/// The element `offset` places later, or else the row's value in `defaults`, which has the elements' shape.
Vector shifted(const Vector& lists, int64_t offset, const Vector& defaults, Arena& arena);

/// Ints from 1.
Vector row_number(const Vector& lists, Arena& arena);
/// Ints from 1 to `buckets`, in runs whose lengths differ by at most one.
Vector ntile(const Vector& lists, int32_t buckets, Arena& arena);
/// The row number over the list's size, as a double.
Vector fraction_so_far(const Vector& lists, Arena& arena);

// In these, neighbours that are equal share a rank.
Vector rank(const Vector& lists, Arena& arena);
Vector dense_rank(const Vector& lists, Arena& arena);
/// (rank - 1) / (size - 1), which is NaN for a list of one.
Vector percent_rank(const Vector& lists, Arena& arena);

}  // namespace trotter::window
