#pragma once

#include <bit>
#include <cstdint>

#include "runtime/memory/bytes.hpp"
#include "runtime/text/powers_of_ten.hpp"

namespace trotter::parquet {

/// Calls `work` with a zero of a type that moves slots of this many bytes.
template <class Work>
void with_slot(size_t width, Work&& work) {
  switch (width) {
    case sizeof(uint8_t): work(uint8_t{}); break;
    case sizeof(uint32_t): work(uint32_t{}); break;
    case sizeof(uint64_t): work(uint64_t{}); break;
    default: work(WordPair{});
  }
}

/// Decimals are stored big-endian.
inline Uint128 reverse_bytes(Uint128 word) {
  return Uint128{std::byteswap(static_cast<uint64_t>(word))} << 64 | std::byteswap(static_cast<uint64_t>(word >> 64));
}

}  // namespace trotter::parquet
