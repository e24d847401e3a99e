#pragma once

#include <string_view>

#include "runtime/memory/byte_buffer.hpp"

namespace trotter::avro {

/// What the `xz` module gives, as `trotter_xz`. Both append to `out`.
struct XzModule {
  /// Gives false if the streams are corrupt.
  bool (*decompress)(std::string_view streams, ByteBuffer& out);
  void (*compress)(std::string_view bytes, ByteBuffer& out);
};

}  // namespace trotter::avro
