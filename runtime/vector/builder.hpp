#pragma once

#include <cassert>
#include <cstdint>
#include <string_view>

#include "runtime/vector/vector.hpp"

namespace trotter {

/// Makes a vector of any type row by row, in an arena. To add a nested row, add to the children, then `end_row`.
class VectorBuilder {
 public:
  VectorBuilder(Type type, Arena& arena, size_t expected_rows = 0);

  /// `T` is the type's slot. Text is not copied, so it must live as long as the vector does.
  template <class T>
  void append(T value) {
    assert(sizeof(T) == type_.width());
    make_room();
    static_cast<T*>(data_)[size_++] = value;
  }
  void append_copy(std::string_view text) { append(arena_->copy(text)); }
  void append_null();
  /// Adds one row of a vector of the same shape. Its text is shared.
  void append_from(const Vector& source, size_t row);

  /// A tuple's field, or with 0 the elements of an open tuple, list or map.
  [[nodiscard]] VectorBuilder& child(size_t index = 0) { return children_[index]; }
  /// Ends a tuple, each of whose children has had one row, or a range of the elements added since the last row.
  void end_row() {
    if (type_.is_ranged()) {
      const auto start = static_cast<uint32_t>(elements_used_);
      elements_used_ = child().size();
      append(Range{start, static_cast<uint32_t>(elements_used_ - start)});
    } else {
      make_room();
      ++size_;
    }
  }
  /// Drops the rows from `rows` on, and whatever was added to the children for a row that has not ended.
  void truncate(size_t rows);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] Arena& arena() const { return *arena_; }
  /// A view of the rows so far.
  [[nodiscard]] Vector finish() const;

 private:
  void make_room() {
    if (size_ == capacity_) [[unlikely]] {
      grow(capacity_ * 2);
    }
  }
  void grow(size_t capacity);

  Type type_;
  Arena* arena_;
  void* data_ = nullptr;
  uint8_t* nulls_ = nullptr;
  VectorBuilder* children_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
  size_t elements_used_ = 0;
};

}  // namespace trotter
