#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/memory/arena.hpp"
#include "runtime/type.hpp"

namespace trotter {

/// The slot of an open tuple, list or map: rows of the child vector. Ranges may overlap, repeat or leave gaps.
struct Range {
  uint32_t start;
  uint32_t size;

  [[nodiscard]] uint32_t end() const { return start + size; }
};

/// A column of values. It is a view that owns nothing: its memory is in an arena, a scan's buffer or an operator's
/// blocks, and stays valid until the batch has been pushed. Once made it is never changed, so vectors share memory.
///
/// Every producer keeps three rules:
/// - A null row's text or range is empty, and a null tuple's fields are null. A null number may hold anything.
/// - Text may be read 32 bytes past its end. Text in an arena, or within other such text, always may.
/// - A `string` is valid UTF-8.
struct Vector {
  Type type;
  size_t size = 0;
  /// One slot for each row; Kind says of which C++ type.
  const void* data = nullptr;
  /// 1 for each null row and 0 for the others, or no array when none is null.
  const uint8_t* nulls = nullptr;
  /// A tuple's fields, or the one vector that ranges point into.
  const Vector* children = nullptr;
  /// A hint: every row holds the same value.
  bool constant = false;
  /// A hint: all the text is ASCII.
  bool ascii = false;

  template <class T>
  [[nodiscard]] const T* values() const {
    return static_cast<const T*>(data);
  }
  [[nodiscard]] bool is_null(size_t row) const { return nulls && nulls[row]; }
  [[nodiscard]] std::string_view text(size_t row) const { return values<std::string_view>()[row]; }
  [[nodiscard]] Range range(size_t row) const { return values<Range>()[row]; }
  [[nodiscard]] const Vector& elements() const { return children[0]; }
  [[nodiscard]] std::span<const Vector> fields() const { return {children, type.fields().size()}; }
};

/// Vectors of equal size. It may have rows and no columns.
struct Batch {
  std::span<const Vector> columns;
  size_t rows = 0;

  const Vector& operator[](size_t column) const { return columns[column]; }
};

/// Row numbers within a vector.
using Rows = std::span<const uint32_t>;
/// Stands, where it is allowed, for a row that is to be null.
constexpr uint32_t no_row = ~0U;

Vector null_vector(Type type, size_t rows, Arena& arena);
/// A tuple of `fields`, none of whose rows is null.
Vector tuple_vector(Type type, std::span<const Vector> fields, size_t rows, Arena& arena);
/// An open tuple, list or map. The ranges of null rows must be empty.
Vector ranged_vector(Type type, std::span<const Range> ranges, const uint8_t* nulls, const Vector& elements,
                     Arena& arena);

/// `vector` with the rows marked in `nulls` made null too. `nulls` may be absent.
Vector with_nulls(const Vector& vector, const uint8_t* nulls, Arena& arena);
/// Marks the rows where any column is null, or gives no array if no column has nulls.
const uint8_t* any_nulls(const Batch& batch, Arena& arena);

/// The given rows, in that order. Text and the elements of ranges are shared, not copied.
Vector take(const Vector& vector, Rows rows, Arena& arena);
Batch take(const Batch& batch, Rows rows, Arena& arena);
/// As `take`, where a row may be `no_row`.
Vector take_or_null(const Vector& vector, Rows rows, Arena& arena);
Vector slice(const Vector& vector, size_t start, size_t rows, Arena& arena);
/// The rows of all `parts` in turn. Requires at least one part, and that all have one shape.
Vector concatenate(std::span<const Vector> parts, Arena& arena);

/// The rows where a boolean vector is true and not null.
Rows true_rows(const Vector& condition, Arena& arena);

/// The same values, with ranges that tile the element vector exactly and in order. It is free if they do already.
/// Do this before working on `elements()` as a whole, which may otherwise hold values that no row refers to.
Vector compact_ranges(const Vector& ranged, Arena& arena);
/// For each element of a compact ranged vector, the row that holds it.
Rows element_owners(const Vector& compact, Arena& arena);

}  // namespace trotter
