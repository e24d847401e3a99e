#pragma once

#include <string_view>

#include "runtime/memory/byte_buffer.hpp"

namespace trotter {

/// Appends what one raw Snappy block holds, or gives false if it is damaged. `block` is padded.
/// The shared library calls a function for each few bytes that it copies, and takes over twice as long.
[[nodiscard]] bool expand_snappy(std::string_view block, ByteBuffer& out);

}  // namespace trotter
