#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "runtime/memory/bytes.hpp"

// Keys are hashed and compared in masked blocks of 32 bytes, so that for most of them no branch depends on the size.

namespace trotter {

constexpr size_t block_size = 32;

/// A block whose first `size` bytes have every bit set. It is not aligned.
inline const char* block_mask(size_t size) {
  alignas(64) static constexpr uint64_t masks[8] = {~0ULL, ~0ULL, ~0ULL, ~0ULL};
  return reinterpret_cast<const char*>(masks) + block_size - std::min(size, block_size);
}

/// Equality of two padded texts of one size.
inline bool equal_blocks(const char* a, const char* b, size_t size) {
  using Half = uint64_t __attribute__((vector_size(16)));
  for (;; a += block_size, b += block_size, size -= block_size) {
    const char* mask = block_mask(size);
    const Half differing = ((load<Half>(a) ^ load<Half>(b)) & load<Half>(mask)) |
                           ((load<Half>(a + 16) ^ load<Half>(b + 16)) & load<Half>(mask + 16));
    if ((differing[0] | differing[1]) != 0) [[unlikely]] {
      return false;
    }
    if (size <= block_size) [[likely]] {
      return true;
    }
  }
}

}  // namespace trotter
