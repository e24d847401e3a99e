#include <zstd.h>

#include <new>

#include "storage/codec/codecs.hpp"
#include "storage/codec/decompressor.hpp"

namespace trotter {
namespace {

class ZstdReader final : public Decompressor {
 public:
  ZstdReader(std::unique_ptr<ByteStream> stored, const std::string& path)
      : Decompressor{std::move(stored), path, "zstd"} {
    if (!state_) {
      throw std::bad_alloc{};
    }
  }

 private:
  size_t read_some(std::span<char> into) override {
    ZSTD_outBuffer output{into.data(), into.size(), 0};
    while (output.pos == 0 && (in_frame_ || !peek().empty())) {
      const std::string_view bytes = peek();
      ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
      const size_t result = ZSTD_decompressStream(state_.get(), &output, &input);
      if (ZSTD_isError(result)) {
        fail_corrupt();
      }
      advance(input.pos);
      in_frame_ = result != 0;
      if (in_frame_ && output.pos == 0 && bytes.empty()) {
        fail_truncated();
      }
    }
    return output.pos;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool in_frame_ = false;
};

class ZstdWriter final : public Compressor {
 public:
  ZstdWriter() {
    if (!state_) {
      throw std::bad_alloc{};
    }
    ZSTD_CCtx_setParameter(state_.get(), ZSTD_c_checksumFlag, 1);
  }

  void compress(std::string_view bytes, ByteBuffer& out) override {
    const size_t bound = ZSTD_compressBound(bytes.size());
    char* room = out.reserve(bound);
    const size_t size = ZSTD_compress2(state_.get(), room, bound, bytes.data(), bytes.size());
    if (ZSTD_isError(size)) {
      throw std::bad_alloc{};
    }
    out.commit(room + size);
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace

const Codec zstd_codec{"zstd", ".zst", "ZStandardCodec", make_reader<ZstdReader>, make_writer<ZstdWriter>};

}  // namespace trotter
