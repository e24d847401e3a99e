#include "runtime/vector/builder.hpp"

#include <algorithm>
#include <memory>

namespace trotter {

VectorBuilder::VectorBuilder(Type type, Arena& arena, size_t expected_rows) : type_{type}, arena_{&arena} {
  grow(std::max(expected_rows, 8UZ));
  const auto fields = type.fields();
  children_ = arena.allocate<VectorBuilder>(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    std::construct_at(children_ + i, fields[i].type, arena, expected_rows);
  }
}

void VectorBuilder::grow(size_t capacity) {
  char* data = arena_->allocate(capacity * type_.width());
  std::copy_n(static_cast<const char*>(data_), size_ * type_.width(), data);
  data_ = data;
  if (nulls_) {
    nulls_ = static_cast<uint8_t*>(std::memcpy(arena_->allocate_zeroed<uint8_t>(capacity), nulls_, size_));
  }
  capacity_ = capacity;
}

void VectorBuilder::append_null() {
  make_room();
  if (nulls_ == nullptr) {
    nulls_ = arena_->allocate_zeroed<uint8_t>(capacity_);
  }
  nulls_[size_] = 1;
  if (type_.is_ranged()) {
    child().truncate(elements_used_);
    end_row();
    return;
  }
  for (size_t i = 0; i < type_.fields().size(); ++i) {
    child(i).truncate(size_);
    child(i).append_null();
  }
  std::memset(static_cast<char*>(data_) + size_++ * type_.width(), 0, type_.width());
}

void VectorBuilder::append_from(const Vector& source, size_t row) {
  if (source.is_null(row)) {
    append_null();
  } else if (type_.is_textual()) {
    append(source.text(row));
  } else if (type_.is_ranged()) {
    for (size_t element = source.range(row).start; element < source.range(row).end(); ++element) {
      child().append_from(source.elements(), element);
    }
    end_row();
  } else if (type_ == Kind::tuple) {
    for (size_t i = 0; i < type_.fields().size(); ++i) {
      child(i).append_from(source.children[i], row);
    }
    end_row();
  } else {
    make_room();
    const size_t width = type_.width();
    std::memcpy(static_cast<char*>(data_) + size_++ * width, source.values<char>() + row * width, width);
  }
}

void VectorBuilder::truncate(size_t rows) {
  if (nulls_) {
    std::fill(nulls_ + rows, nulls_ + size_, 0);
  }
  size_ = rows;
  if (type_.is_ranged()) {
    elements_used_ = rows == 0 ? 0 : static_cast<const Range*>(data_)[rows - 1].end();
  }
  for (size_t i = 0; i < type_.fields().size(); ++i) {
    child(i).truncate(type_.is_ranged() ? elements_used_ : rows);
  }
}

Vector VectorBuilder::finish() const {
  const size_t count = type_.fields().size();
  auto* children = arena_->allocate<Vector>(count);
  for (size_t i = 0; i < count; ++i) {
    std::construct_at(children + i, children_[i].finish());
  }
  return {.type = type_, .size = size_, .data = data_, .nulls = nulls_, .children = children};
}

}  // namespace trotter
