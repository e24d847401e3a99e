#pragma once

#include <cstdint>
#include <span>

#include "runtime/vector/vector.hpp"

namespace trotter::hive {

/// What `hash(columns...)` gives for each row, which is never null. Row `i` of a bucketed table belongs in bucket
/// `(hashes[i] & INT32_MAX) % buckets`.
std::span<int32_t> hash_rows(const Batch& columns, Arena& arena);

}  // namespace trotter::hive
