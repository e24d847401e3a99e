#pragma once

#include <cstring>
#include <string_view>

#include "runtime/memory/budget.hpp"
#include "runtime/memory/bytes.hpp"

namespace trotter {

/// Growing bytes, cheaper to append to than std::string. `block_padding` bytes past any reserved room are usable.
class ByteBuffer {
 public:
  explicit ByteBuffer(MemoryBudget& budget = MemoryBudget::unlimited()) : budget_{&budget} {}
  /// A copy starts empty, so that each thread's copy of a kernel has a buffer of its own.
  ByteBuffer(const ByteBuffer& other) : budget_{other.budget_} {}
  ByteBuffer(ByteBuffer&& other) noexcept : budget_{other.budget_} { swap(other); }
  ByteBuffer& operator=(ByteBuffer&& other) noexcept {
    swap(other);
    return *this;
  }

  /// Room for `bytes` more. Write there, then `commit` the end of what was written.
  char* reserve(size_t bytes) {
    if (size_ + bytes >= block_.size()) [[unlikely]] {
      grow(bytes);
    }
    return block_.data() + size_;
  }
  void commit(const char* end) { size_ = end - block_.data(); }

  void append(char byte) {
    *reserve(1) = byte;
    ++size_;
  }
  void append(std::string_view text) { size_ += text.copy(reserve(text.size()), text.size()); }
  /// Appends the bytes of a plain value.
  template <class T>
  void append_raw(T value) {
    commit(store(reserve(sizeof value), value));
  }

  void truncate(size_t size) { size_ = size; }
  void clear() { size_ = 0; }

  [[nodiscard]] char* data() const { return block_.data(); }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::string_view view() const { return {block_.data(), size_}; }

 private:
  void grow(size_t bytes);
  void swap(ByteBuffer& other) noexcept;

  MemoryBudget* budget_;
  Block block_;
  size_t size_ = 0;
};

}  // namespace trotter
