#pragma once

#include "storage/codec/codec.hpp"

// Deflate with no header and no checksum, as Avro has it.

namespace trotter {

/// Appends what one stream holds, or gives false if it is corrupt. Any bytes after its end are ignored.
bool inflate_bare(std::string_view stream, ByteBuffer& plain);
/// `level` is from 0 to 9.
std::unique_ptr<Compressor> make_bare_deflater(int level);

}  // namespace trotter
