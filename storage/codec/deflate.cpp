// gzip, and the zlib wrapping that Hadoop names `.deflate`.

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <new>

#include "storage/codec/codecs.hpp"
#include "storage/codec/decompressor.hpp"

namespace trotter {
namespace {

enum class Wrapping : uint8_t { gzip, zlib };

class Inflater final : public Decompressor {
 public:
  Inflater(std::unique_ptr<ByteStream> stored, const std::string& path, Wrapping wrapping)
      : Decompressor{std::move(stored), path, wrapping == Wrapping::gzip ? "gzip" : "deflate"}, wrapping_{wrapping} {}

 private:
  size_t read_some(std::span<char> into) override {
    size_t count = 0;
    while (count == 0 && (in_member_ || start_member())) {
      const std::string_view input = peek();
      state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input.data()));
      state_.avail_in = input.size();
      state_.next_out = reinterpret_cast<uint8_t*>(into.data());
      state_.avail_out = into.size();
      if (isal_inflate(&state_) != ISAL_DECOMP_OK) {
        fail_corrupt();
      }
      advance(input.size() - state_.avail_in);
      count = into.size() - state_.avail_out;
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        // Its bit buffer may have run into the next member.
        advance(-(state_.read_in_length / 8));
        in_member_ = false;
      } else if (count == 0 && input.empty()) {
        fail_truncated();
      }
    }
    return count;
  }

  bool start_member() {
    // isa-l forgets a header's flags between calls, so it is shown the whole header at once.
    constexpr size_t longest_header = 68 << 10;
    const std::string_view input = peek(longest_header);
    if (wrapping_ == Wrapping::gzip && input.size() >= 2 && !input.starts_with("\x1f\x8b")) {
      fail_corrupt();
    }
    isal_inflate_init(&state_);
    state_.crc_flag = wrapping_ == Wrapping::gzip ? ISAL_GZIP : ISAL_ZLIB;
    in_member_ = !input.empty();
    return in_member_;
  }

  Wrapping wrapping_;
  bool in_member_ = false;
  inflate_state state_;
};

class Deflater final : public Compressor {
 public:
  explicit Deflater(Wrapping wrapping) : wrapping_{wrapping} {
    if (!state_) {
      throw std::bad_alloc{};
    }
  }

  void compress(std::string_view bytes, ByteBuffer& out) override {
    const auto pack = wrapping_ == Wrapping::gzip ? libdeflate_gzip_compress : libdeflate_zlib_compress;
    const size_t bound = libdeflate_gzip_compress_bound(state_.get(), bytes.size());
    char* room = out.reserve(bound);
    out.commit(room + pack(state_.get(), bytes.data(), bytes.size(), room, bound));
  }

 private:
  /// Higher levels cost far more time than they save space.
  static constexpr int level = 2;

  Wrapping wrapping_;
  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> state_{
      libdeflate_alloc_compressor(level), libdeflate_free_compressor};
};

}  // namespace

const Codec gzip_codec{"gzip", ".gz", "GzipCodec", make_reader<Inflater, Wrapping::gzip>,
                       make_writer<Deflater, Wrapping::gzip>};
const Codec deflate_codec{"deflate", ".deflate", "DefaultCodec", make_reader<Inflater, Wrapping::zlib>,
                          make_writer<Deflater, Wrapping::zlib>};

}  // namespace trotter
