#pragma once

#include <cstdint>

namespace trotter {

/// The bytes of the blocks that this thread has made, less those that it has freed. Its change across some work says
/// what that work took, whatever other threads do meanwhile.
inline thread_local int64_t thread_block_bytes = 0;

}  // namespace trotter
