#include "storage/avro/xz.hpp"

#include <lzma.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace trotter::avro {
namespace {

const uint8_t* as_bytes(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

bool decompress(std::string_view streams, ByteBuffer& out) {
  for (size_t room = 128 << 10;; room *= 4) {
    // Twice what the highest level needs, so a corrupt dictionary size cannot claim more.
    uint64_t memory_limit = 128 << 20;
    size_t used = 0;
    size_t size = 0;
    char* const start = out.reserve(room);
    const lzma_ret result =
        lzma_stream_buffer_decode(&memory_limit, LZMA_CONCATENATED, nullptr, as_bytes(streams), &used, streams.size(),
                                  reinterpret_cast<uint8_t*>(start), &size, room);
    if (result != LZMA_BUF_ERROR) {
      out.commit(start + size);
      return result == LZMA_OK;
    }
  }
}

void compress(std::string_view bytes, ByteBuffer& out) {
  // Higher levels set up dictionaries far larger than a block.
  constexpr uint32_t level = 1;
  const size_t room = lzma_stream_buffer_bound(bytes.size());
  size_t size = 0;
  char* const start = out.reserve(room);
  if (lzma_easy_buffer_encode(level, LZMA_CHECK_CRC64, nullptr, as_bytes(bytes), bytes.size(),
                              reinterpret_cast<uint8_t*>(start), &size, room) != LZMA_OK) {
    throw std::bad_alloc{};
  }
  out.commit(start + size);
}

}  // namespace
}  // namespace trotter::avro

extern "C" [[gnu::visibility("default")]] const trotter::avro::XzModule* trotter_xz() {
  static constexpr trotter::avro::XzModule module{trotter::avro::decompress, trotter::avro::compress};
  return &module;
}
