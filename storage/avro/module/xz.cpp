#include "storage/avro/xz.hpp"

#include <cstddef>
#include <cstdint>
#include <new>

// liblzma's calls for whole buffers. Its package has no headers.
extern "C" {
size_t lzma_stream_buffer_bound(size_t size);
int lzma_easy_buffer_encode(uint32_t preset, int check, const void* allocator, const char* in, size_t in_size,
                            char* out, size_t* out_position, size_t out_size);
int lzma_stream_buffer_decode(uint64_t* memory_limit, uint32_t flags, const void* allocator, const char* in,
                              size_t* in_position, size_t in_size, char* out, size_t* out_position, size_t out_size);
}

namespace trotter::avro {
namespace {

constexpr int lzma_ok = 0;
constexpr int lzma_buf_error = 10;
constexpr int lzma_check_crc64 = 4;
constexpr uint32_t lzma_concatenated = 8;

bool decompress(std::string_view streams, ByteBuffer& out) {
  for (size_t room = 128 << 10;; room *= 4) {
    // Twice what the highest level needs, so a corrupt dictionary size cannot claim more.
    uint64_t memory_limit = 128 << 20;
    size_t used = 0;
    size_t size = 0;
    char* const start = out.reserve(room);
    const int result = lzma_stream_buffer_decode(&memory_limit, lzma_concatenated, nullptr, streams.data(), &used,
                                                 streams.size(), start, &size, room);
    if (result != lzma_buf_error) {
      out.commit(start + size);
      return result == lzma_ok;
    }
  }
}

void compress(std::string_view bytes, ByteBuffer& out) {
  // Higher levels set up dictionaries far larger than a block.
  constexpr uint32_t level = 1;
  const size_t room = lzma_stream_buffer_bound(bytes.size());
  size_t size = 0;
  char* const start = out.reserve(room);
  if (lzma_easy_buffer_encode(level, lzma_check_crc64, nullptr, bytes.data(), bytes.size(), start, &size, room) !=
      lzma_ok) {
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
