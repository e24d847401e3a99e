#pragma once

#include <cstdint>

#include "runtime/memory/bytes.hpp"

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

}  // namespace trotter::parquet
