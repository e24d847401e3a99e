#include "runtime/spill/spill_file.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>

#include "runtime/error.hpp"
#include "runtime/spill/spill_space.hpp"
#include "runtime/tally.hpp"

namespace trotter {
namespace {

constexpr size_t frame_size = 512 << 10;
/// A negative level leaves out entropy coding and short matches, which take longer to find than a disk to write them.
constexpr int level = -20;

/// What one thread needs, kept for all its frames.
struct Coder {
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor{ZSTD_createDCtx(), ZSTD_freeDCtx};
  Block stored{MemoryBudget::unlimited(), ZSTD_COMPRESSBOUND(frame_size)};

  static Coder& of_thread() {
    thread_local Coder coder;
    return coder;
  }
};

size_t checked(size_t result) {
  if (ZSTD_isError(result)) {
    fail("cannot use a spill file: {}", ZSTD_getErrorName(result));
  }
  return result;
}

}  // namespace

Extent SpillFile::write(std::string_view bytes) {
  const Coder& coder = Coder::of_thread();
  Extent extent{.size = bytes.size()};
  for (size_t start = 0; start < bytes.size(); start += frame_size) {
    execution_.check();
    const std::string_view frame = bytes.substr(start, frame_size);
    const size_t stored = checked(ZSTD_compressCCtx(coder.compressor.get(), coder.stored.data(), coder.stored.size(),
                                                    frame.data(), frame.size(), level));
    std::unique_lock lock{mutex_};
    if (!file_) {
      file_.emplace(execution_.spill->folder);
    }
    const TemporaryFile& file = *file_;
    extent.frames.emplace_back(size_, stored, frame.size());
    size_ += stored;
    lock.unlock();
    file.write_at(extent.frames.back().offset, {coder.stored.data(), stored});
    if (Tally* tally = execution_.environment.tally) {
      tally->add_spilled(stored);
    }
  }
  return extent;
}

std::span<char> SpillFile::read(const Extent& extent, Arena& arena) const {
  const Coder& coder = Coder::of_thread();
  const auto bytes = arena.allocate_span<char>(extent.size);
  char* next = bytes.data();
  for (const Extent::Frame& frame : extent.frames) {
    execution_.check();
    file_.value().read_at(frame.offset, {coder.stored.data(), frame.stored_size});
    next += checked(
        ZSTD_decompressDCtx(coder.decompressor.get(), next, frame.size, coder.stored.data(), frame.stored_size));
  }
  return bytes;
}

}  // namespace trotter
