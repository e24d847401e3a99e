#include "runtime/memory/arena.hpp"

#include <algorithm>

namespace trotter {

void Arena::add_block(size_t bytes) {
  if (blocks_in_use_ == blocks_.size()) {
    blocks_.emplace_back();
  }
  Block& block = blocks_[blocks_in_use_];
  if (block.size() <= bytes) {
    // Small jobs touch few pages, and large ones soon reach huge pages: 8 KiB, 64 KiB, 512 KiB, then 4 MiB.
    const size_t usual = (8UZ << 10 << 3 * std::min(blocks_in_use_, 3UZ)) - block_padding;
    block = Block{*budget_, std::max(usual, (bytes + bytes / 4 + 16) & ~7UZ)};
  }
  ++blocks_in_use_;
  next_ = block.data();
  end_ = next_ + block.size();
}

size_t Arena::held() const {
  size_t bytes = 0;
  for (const Block& block : blocks_) {
    bytes += block.size();
  }
  return bytes;
}

void Arena::clear() {
  rewind(0, nullptr);
  blocks_.clear();
}

void Arena::shrink() {
  constexpr size_t kept = 4;
  blocks_.resize(std::min(blocks_.size(), std::max(blocks_in_use_, kept)));
}

void Arena::rewind(size_t blocks, char* next) {
#ifndef NDEBUG
  // Spoils what is freed, so that tests notice a vector that outlives its batch.
  for (size_t i = std::max(blocks, 1UZ); i <= blocks_in_use_; ++i) {
    const Block& block = blocks_[i - 1];
    std::fill(i == blocks ? next : block.data(), i == blocks_in_use_ ? next_ : block.data() + block.size(), '\xDD');
  }
#endif
  blocks_in_use_ = blocks;
  next_ = next;
  end_ = blocks == 0 ? nullptr : blocks_[blocks - 1].data() + blocks_[blocks - 1].size();
}

}  // namespace trotter
