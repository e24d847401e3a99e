#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/pipeline.hpp"
#include "runtime/spill/temporary_file.hpp"

namespace trotter {

/// Bytes that were spilled together.
struct Extent {
  struct Frame {
    uint64_t offset;
    uint32_t stored_size;
    uint32_t size;
  };

  std::vector<Frame> frames;
  size_t size = 0;
};

/// The one way to disk for every operator's rows. It is made on the first write, and its room is freed with the object.
/// Any thread may use it.
class SpillFile {
 public:
  explicit SpillFile(Execution& execution) : execution_{execution} {}

  Extent write(std::string_view bytes);
  /// The bytes are in `arena`.
  std::span<char> read(const Extent& extent, Arena& arena) const;

 private:
  Execution& execution_;
  std::mutex mutex_;
  std::optional<TemporaryFile> file_;
  uint64_t size_ = 0;
};

}  // namespace trotter
