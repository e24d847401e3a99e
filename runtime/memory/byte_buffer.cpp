#include "runtime/memory/byte_buffer.hpp"

#include <algorithm>
#include <utility>

namespace trotter {

void ByteBuffer::grow(size_t bytes) {
  Block larger{*budget_, std::max({size_ + bytes + 1, block_.size() * 2, 256UZ})};
  view().copy(larger.data(), size_);
  block_ = std::move(larger);
}

void ByteBuffer::swap(ByteBuffer& other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(block_, other.block_);
  std::swap(size_, other.size_);
}

}  // namespace trotter
