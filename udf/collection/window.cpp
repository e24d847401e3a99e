#include "udf/collection/window.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <type_traits>

#include "runtime/decimal/decimal.hpp"
#include "runtime/memory/bytes.hpp"
#include "runtime/vector/sort_key.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/cast.hpp"

namespace trotter::window {
namespace {

/// Up to this size, a frame of doubles is added from its start, so that the digits are Java's.
constexpr uint32_t widest_exact_frame = 64;

/// A vector of `compute(list, element)`, called for each element in order.
template <class Compute>
Vector for_elements(Type type, const Vector& lists, Arena& arena, Compute compute) {
  const Rows owners = element_owners(lists, arena);
  return tabulate(type, owners.size(), nullptr, arena, [&](size_t element) {
    return compute(lists.range(owners[element]), static_cast<uint32_t>(element));
  });
}

/// The rows of `values` that a vector of row numbers names. Where that has `no_row` it gives null.
Vector take_numbered(const Vector& values, const Vector& numbers, Arena& arena) {
  return take_or_null(values, {numbers.values<uint32_t>(), numbers.size}, arena);
}

Range frame_at(Frame frame, Range list, uint32_t element) {
  const auto start = std::clamp<int64_t>(element - frame.before, list.start, list.end());
  const auto end = std::clamp<int64_t>(element + frame.after + 1, start, list.end());
  return {static_cast<uint32_t>(start), static_cast<uint32_t>(end - start)};
}

/// Folds the values that are not null in each frame, with an associative `combine`.
///
/// A frame is split at a pivot. What lies after that is folded as the frame grows. For what lies before, the fold of
/// every suffix is kept, and worked out afresh when the frame's start passes the pivot. So nothing is ever subtracted.
template <class T, class ValueAt, class Combine>
Vector fold_frames(Type type, const Vector& lists, Frame frame, Arena& arena, ValueAt value_at, Combine combine) {
  using Fold = std::optional<T>;
  const Vector& values = lists.elements();
  const auto both = [&](Fold a, Fold b) { return a && b ? Fold{combine(*a, *b)} : a ? a : b; };
  const auto at = [&](uint32_t element) { return values.is_null(element) ? Fold{} : Fold{value_at(element)}; };

  const auto suffixes = arena.allocate_span<Fold>(values.size);
  auto* nulls = arena.allocate<uint8_t>(values.size);
  uint32_t pivot = 0;
  uint32_t folded_to = 0;
  Fold after_pivot;
  Vector result = for_elements(type, lists, arena, [&](Range list, uint32_t element) {
    const Range range = frame_at(frame, list, element);
    const bool narrow = std::is_floating_point_v<T> && range.size <= widest_exact_frame;
    if (element == list.start || (narrow && range.start != pivot)) {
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
      after_pivot = both(after_pivot, at(folded_to));
    }
    const Fold fold = both(range.start < pivot ? suffixes[range.start] : Fold{}, after_pivot);
    nulls[element] = !fold;
    return fold.value_or(T{});
  });
  result.nulls = nulls;
  return result;
}

template <class T, class Add>
Vector sum_as(const Vector& lists, Frame frame, Arena& arena, Add add) {
  const Vector& values = lists.elements();
  const auto value_at = [slots = values.values<T>()](uint32_t element) { return slots[element]; };
  return fold_frames<T>(values.type, lists, frame, arena, value_at, add);
}

Vector first_in_order(const Vector& lists, Frame frame, SortOrder order, Arena& arena) {
  const Vector& values = lists.elements();
  const auto keys = sort_keys({{&values, 1}, values.size}, {&order, 1}, arena);
  const Vector best = fold_frames<uint32_t>(Kind::int32, lists, frame, arena, std::identity{},
                                            [&](uint32_t a, uint32_t b) { return keys[b] < keys[a] ? b : a; });
  return with_nulls(take_numbered(values, best, arena), best.nulls, arena);
}

/// `next(rank, row_number)` gives the rank of an element that differs from the one before.
Vector ranks(const Vector& lists, int32_t (*next)(int32_t, int32_t), Arena& arena) {
  const auto keys = sort_keys(lists.elements(), arena);
  int32_t rank = 1;
  return for_elements(Kind::int32, lists, arena, [&](Range list, uint32_t element) {
    if (element == list.start) {
      rank = 1;
    } else if (!equal_padded(keys[element], keys[element - 1])) {
      rank = next(rank, element - list.start + 1);
    }
    return rank;
  });
}

}  // namespace

Vector count(const Vector& lists, Frame frame, Arena& arena) {
  const Vector& values = lists.elements();
  auto* known_before = arena.allocate_zeroed<uint32_t>(values.size + 1);
  for (size_t element = 0; element < values.size; ++element) {
    known_before[element + 1] = known_before[element] + !values.is_null(element);
  }
  return for_elements(Kind::int64, lists, arena, [&](Range list, uint32_t element) -> int64_t {
    const Range range = frame_at(frame, list, element);
    return known_before[range.end()] - known_before[range.start];
  });
}

Vector sum(const Vector& lists, Frame frame, Arena& arena) {
  switch (lists.elements().type.kind()) {
    case Kind::int64: return sum_as<uint64_t>(lists, frame, arena, std::plus{});
    case Kind::float64: return sum_as<double>(lists, frame, arena, std::plus{});
    default:
      return sum_as<std::string_view>(
          lists, frame, arena, [&](std::string_view a, std::string_view b) { return decimal::add(a, b, arena); });
  }
}

Vector average(const Vector& lists, Frame frame, Arena& arena) {
  const Vector sums = sum(lists, frame, arena);
  const auto* counts = count(lists, frame, arena).values<int64_t>();
  if (sums.type == Kind::big_decimal) {
    return tabulate(sums.type, sums.size, sums.nulls, arena, [&](size_t i) {
      return sums.is_null(i) ? std::string_view{}
                             : decimal::divide_decimal128(sums.text(i), decimal::from_long(counts[i], arena), arena);
    });
  }
  const auto* totals = cast_vector(sums, Kind::float64, arena).values<double>();
  return tabulate(Kind::float64, sums.size, sums.nulls, arena, [&](size_t i) { return totals[i] / counts[i]; });
}

Vector minimum(const Vector& lists, Frame frame, Arena& arena) {
  return first_in_order(lists, frame, {.descending = false}, arena);
}

Vector maximum(const Vector& lists, Frame frame, Arena& arena) {
  return first_in_order(lists, frame, {.descending = true}, arena);
}

Vector first_value(const Vector& lists, Frame frame, Arena& arena) {
  const Vector firsts = for_elements(Kind::int32, lists, arena, [&](Range list, uint32_t element) {
    const Range range = frame_at(frame, list, element);
    return range.size == 0 ? no_row : range.start;
  });
  return take_numbered(lists.elements(), firsts, arena);
}

Vector last_value(const Vector& lists, Frame frame, Arena& arena) {
  const Vector lasts = for_elements(Kind::int32, lists, arena, [&](Range list, uint32_t element) {
    const Range range = frame_at(frame, list, element);
    return range.size == 0 ? no_row : range.end() - 1;
  });
  return take_numbered(lists.elements(), lasts, arena);
}

Vector shifted(const Vector& lists, int64_t offset, const Vector& defaults, Arena& arena) {
  const Rows owners = element_owners(lists, arena);
  const Vector parts[] = {lists.elements(), defaults};
  return gather(concatenate(parts, arena), owners.size(), arena, [&](int64_t element) -> int64_t {
    const Range list = lists.range(owners[element]);
    const int64_t other = element + offset;
    return other >= list.start && other < list.end() ? other : owners.size() + owners[element];
  });
}

Vector row_number(const Vector& lists, Arena& arena) {
  return for_elements(Kind::int32, lists, arena, [](Range list, uint32_t element) { return element - list.start + 1; });
}

Vector ntile(const Vector& lists, int32_t buckets, Arena& arena) {
  return for_elements(Kind::int32, lists, arena, [buckets](Range list, uint32_t element) -> int32_t {
    return (element - list.start) * std::min<int64_t>(buckets, list.size) / list.size + 1;
  });
}

Vector fraction_so_far(const Vector& lists, Arena& arena) {
  return for_elements(Kind::float64, lists, arena,
                      [](Range list, uint32_t element) { return (element - list.start + 1.0) / list.size; });
}

Vector rank(const Vector& lists, Arena& arena) {
  return ranks(lists, [](int32_t, int32_t row_number) { return row_number; }, arena);
}

Vector dense_rank(const Vector& lists, Arena& arena) {
  return ranks(lists, [](int32_t rank, int32_t) { return rank + 1; }, arena);
}

Vector percent_rank(const Vector& lists, Arena& arena) {
  const auto* ranks = rank(lists, arena).values<int32_t>();
  return for_elements(Kind::float64, lists, arena,
                      [&](Range list, uint32_t element) { return (ranks[element] - 1.0) / (list.size - 1.0); });
}

}  // namespace trotter::window
