#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/vector/vector.hpp"

// The steps that functions of bags, tuples and maps are made of. Each works on whole vectors. "Tuples" are a vector of
// tuples or of open tuples, "lists" any ranged vector, and "compact" is as `compact_ranges` leaves it. Results have the
// right shape, but not always the field names that a function declares.

namespace trotter {

/// A vector of `compute(row)`, which gives the slot of `type`. It is called for null rows too.
template <class Compute>
Vector tabulate(Type type, size_t rows, const uint8_t* nulls, Arena& arena, Compute compute) {
  auto* slots = arena.allocate<decltype(compute(0UZ))>(rows);
  for (size_t row = 0; row < rows; ++row) {
    slots[row] = compute(row);
  }
  return {.type = type, .size = rows, .data = slots, .nulls = nulls};
}

/// A copy of `text` as a chararray, `rows` times over.
inline Vector repeat_text(std::string_view text, size_t rows, Arena& arena) {
  return tabulate(Kind::string, rows, nullptr, arena, [copy = arena.copy(text)](size_t) { return copy; });
}

/// Row `row_for(i)` of `vector` for each `i` below `rows`, or null where that is `no_row`.
template <class RowFor>
Vector gather(const Vector& vector, size_t rows, Arena& arena, RowFor row_for) {
  const Vector picked = tabulate(Kind::int32, rows, nullptr, arena, [&](size_t i) -> uint32_t { return row_for(i); });
  return take_or_null(vector, {picked.values<uint32_t>(), rows}, arena);
}

/// Each row from the column `column_for(row)`, or null where that is `no_row`. The columns have one shape.
template <class ColumnFor>
Vector choose_columns(const Batch& batch, Arena& arena, ColumnFor column_for) {
  return gather(concatenate(batch.columns, arena), batch.rows, arena, [&](size_t row) -> size_t {
    const size_t column = column_for(row);
    return column == no_row ? no_row : column * batch.rows + row;
  });
}

/// Collects, for each row in turn, the numbers of the elements that its list is to have.
class Picks {
 public:
  Picks(size_t rows, size_t expected_elements, Arena& arena);

  void add(uint32_t element) {
    if (size_ == elements_.size()) [[unlikely]] {
      grow();
    }
    elements_[size_++] = element;
  }
  void end_row() {
    ranges_[rows_++] = {row_start_, size_ - row_start_};
    row_start_ = size_;
  }

  [[nodiscard]] Rows elements() const { return elements_.first(size_); }
  [[nodiscard]] std::span<const Range> ranges() const { return ranges_; }
  /// `lists` with only the picked elements. Its null rows stay null, and must have had nothing picked.
  [[nodiscard]] Vector take_from(const Vector& lists) const;

 private:
  void grow();

  Arena* arena_;
  std::span<Range> ranges_;
  std::span<uint32_t> elements_;
  size_t rows_ = 0;
  uint32_t size_ = 0;
  uint32_t row_start_ = 0;
};

/// `lists` with only the elements for which `keep(row, element)` is true.
template <class Keep>
Vector select_elements(const Vector& lists, Arena& arena, Keep keep) {
  Picks picks{lists.size, lists.elements().size, arena};
  for (size_t row = 0; row < lists.size; ++row) {
    const Range range = lists.range(row);
    for (uint32_t element = range.start; element < range.end(); ++element) {
      if (keep(row, element)) {
        picks.add(element);
      }
    }
    picks.end_row();
  }
  return picks.take_from(lists);
}

/// The elements of each list, gathered by equal keys. A list's groups are in the order in which they first appear.
struct Groups {
  /// For each row, its part of `groups`.
  std::span<const Range> rows;
  /// For each group, its part of `members`.
  std::span<const Range> groups;
  /// Element numbers, ascending within each group.
  Rows members;

  [[nodiscard]] Rows members_of(size_t group) const { return members.subspan(groups[group].start, groups[group].size); }
  [[nodiscard]] uint32_t first(size_t group) const { return members_of(group).front(); }
  /// One row for each group: what `elements` has for its first member.
  [[nodiscard]] Vector take_firsts(const Vector& elements, Arena& arena) const;
};

/// `keys` has one row for each element of `compact`. Null equals null.
Groups group_elements(const Vector& compact, const Vector& keys, Arena& arena);
/// `compact` with only the first element of each group.
Vector distinct_by(const Vector& compact, const Vector& keys, Arena& arena);
Vector distinct_elements(const Vector& lists, Arena& arena);

/// One field of tuples. Past the end of an open tuple it is null.
Vector tuple_field(const Vector& tuples, size_t position, Arena& arena);
/// The tuples of those fields, which are at least one.
Vector tuple_fields(const Vector& tuples, std::span<const size_t> positions, Arena& arena);
/// Compact `bags`, with each tuple replaced by its field at `position` cast to `type`: lists of plain values.
Vector bag_column(const Vector& bags, size_t position, Type type, Arena& arena);

/// A tuple of at least one vector.
Vector tuples_of(std::span<const Vector> fields, Arena& arena);
/// Each value in a tuple of its own.
inline Vector wrap_in_tuples(const Vector& values, Arena& arena) {
  return tuples_of({&values, 1}, arena);
}
/// The fields of each of `tuples` in turn, as `stitched_type` has them. Never null.
Vector stitch_tuples(std::span<const Vector> tuples, Arena& arena);
inline Vector append_field(const Vector& tuples, const Vector& last, Arena& arena) {
  return stitch_tuples({{tuples, wrap_in_tuples(last, arena)}}, arena);
}

Vector lists_of(std::span<const Range> ranges, const uint8_t* nulls, const Vector& elements, Arena& arena);
/// A list with the ranges and nulls of `lists`, pointing into other elements.
Vector with_elements(const Vector& lists, const Vector& elements, Arena& arena);
/// `lists` with each element in a tuple of its own.
inline Vector as_bags(const Vector& lists, Arena& arena) {
  return with_elements(lists, wrap_in_tuples(lists.elements(), arena), arena);
}
/// `lists` with empty lists for nulls.
Vector without_nulls(Vector lists);
/// For each row, the list of its values in the columns, which are at least one and have one shape.
Vector lists_from_columns(const Batch& columns, Arena& arena);
/// For each row, the elements of all its lists or open tuples, which have one shape. Compact, and never null.
Vector concatenate_lists(const Batch& lists, Arena& arena);
/// For each element of `concatenate_lists(lists)`, the column that it came from.
Rows element_columns(const Batch& lists, Arena& arena);
/// For lists of lists or of open tuples, lists of the inner elements.
Vector flatten_lists(const Vector& lists, Arena& arena);

/// For each row, whether two vectors of any types are equal. Null equals null, and types never equal each other.
const bool* equal_rows(const Vector& a, const Vector& b, Arena& arena);

}  // namespace trotter
