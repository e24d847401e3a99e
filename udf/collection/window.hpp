#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

#include "udf/collection/bag_vectors.hpp"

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

/// For each element, the elements of its frame. Neither end ever moves back.
using Frames = std::span<const Range>;

Frames row_frames(const Vector& lists, Frame frame, Arena& arena);
/// Each element's run of equal neighbours.
Frames peers(const Vector& lists, Arena& arena);

// These take the lists' elements, and ignore nulls. All but `count` give null for a frame with nothing else.
Vector count(const Vector& values, Frames frames, Arena& arena);
/// The values are longs, doubles or big decimals, and so is their sum.
Vector sum(const Vector& values, Frames frames, Arena& arena);
/// Likewise, but the average of longs is a double.
Vector average(const Vector& values, Frames frames, Arena& arena);
Vector minimum(const Vector& values, Frames frames, Arena& arena);
Vector maximum(const Vector& values, Frames frames, Arena& arena);

/// For each frame, the array of its values that are not null. The arrays share their elements.
Vector known_values(const Vector& values, Frames frames, Arena& arena);

Vector first_value(const Vector& values, Frames frames, Arena& arena);
Vector last_value(const Vector& values, Frames frames, Arena& arena);
/// The element `offset` places later, or else its own row of `defaults`, which has the elements' shape and size.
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

/// A vector of `compute(list, element)`, called for each element in order.
template <class Compute>
Vector for_elements(Type type, const Vector& lists, Arena& arena, Compute compute) {
  auto* slots = arena.allocate<decltype(compute(Range{}, 0U))>(lists.elements().size);
  for (const Range list : std::span{lists.values<Range>(), lists.size}) {
    for (uint32_t element = list.start; element < list.end(); ++element) {
      slots[element] = compute(list, element);
    }
  }
  return {.type = type, .size = lists.elements().size, .data = slots};
}

/// Folds `value_at` of the elements that are not null in each frame, with an associative `combine`. It gives a vector
/// of `finish(fold)`, an optional slot, which is null for a frame with nothing to fold.
///
/// A frame is split at a pivot. What lies after that is folded as the frame grows. For what lies before, the fold of
/// every suffix is kept, and worked out afresh when the frame's start passes the pivot. So nothing is ever subtracted.
template <class ValueAt, class Combine, class Finish>
Vector fold_frames(Type type, const Vector& values, Frames frames, Arena& arena, ValueAt value_at, Combine combine,
                   Finish finish) {
  using Fold = std::optional<decltype(value_at(0))>;
  // Up to this size, a frame of doubles is added from its start, so that the digits are Java's.
  constexpr uint32_t widest_exact_frame = 64;
  const auto both = [&](Fold a, Fold b) { return a && b ? Fold{combine(*a, *b)} : a ? a : b; };
  const auto at = [&](uint32_t element) { return values.is_null(element) ? Fold{} : Fold{value_at(element)}; };

  const auto suffixes = arena.allocate_span<Fold>(values.size);
  auto* nulls = arena.allocate<uint8_t>(values.size);
  uint32_t pivot = 0;
  uint32_t folded_to = 0;
  Fold after_pivot;
  return tabulate(type, values.size, nulls, arena, [&](size_t element) {
    const Range range = frames[element];
    const bool narrow = std::is_floating_point_v<typename Fold::value_type> && range.size <= widest_exact_frame;
    if (range.start >= folded_to || (narrow && range.start != pivot)) {
      pivot = folded_to = range.start;
      after_pivot.reset();
    } else if (range.start > pivot) {
      pivot = folded_to = range.end();
      after_pivot.reset();
      Fold suffix;
      for (uint32_t from = pivot; from-- > range.start;) {
        suffixes[from] = suffix = both(at(from), suffix);
      }
    }
    for (; folded_to < range.end(); ++folded_to) {
      // This and the next avoid `both`, because copying an optional that has just been written stalls the processor.
      if (!values.is_null(folded_to)) {
        after_pivot.emplace(after_pivot ? combine(*after_pivot, value_at(folded_to)) : value_at(folded_to));
      }
    }
    const auto result =
        range.start < pivot ? both(suffixes[range.start], after_pivot).and_then(finish) : after_pivot.and_then(finish);
    nulls[element] = !result;
    return result.value_or(typename decltype(result)::value_type{});
  });
}

}  // namespace trotter::window
