#include "runtime/spill/overflow.hpp"

#include <sys/mman.h>

#include <chrono>

#include "runtime/memory/machine.hpp"
#include "runtime/spill/temporary_file.hpp"
#include "runtime/tally.hpp"

namespace trotter {

char* Overflow::map(size_t bytes) {
  char* start = TemporaryFile{folder_}.map(bytes);
  if (tally_) {
    tally_->add_spilled(bytes);
  }
  const std::scoped_lock lock{mutex_};
  mappings_[start] = bytes;
  if (!trimmer_.joinable()) {
    trimmer_ = std::jthread{[this](const std::stop_token& stop) { keep_within_window(stop); }};
  }
  return start;
}

void Overflow::unmap(char* start) {
  std::unique_lock lock{mutex_};
  const size_t bytes = mappings_.extract(start).mapped();
  lock.unlock();
  munmap(start, bytes);
}

/// Pages of a shared file can be dropped at any moment, even while in use: the next access finds them again.
void Overflow::keep_within_window(const std::stop_token& stop) {
  size_t others = resident_file_bytes();
  std::unique_lock lock{mutex_};
  while (!stopped_.wait_for(lock, stop, std::chrono::milliseconds{2}, [&] { return stop.stop_requested(); })) {
    const size_t resident = resident_file_bytes();
    others = std::min(others, resident);
    if (resident > others + window_) {
      for (const auto& [start, bytes] : mappings_) {
        madvise(start, bytes, MADV_DONTNEED);
      }
    }
  }
}

}  // namespace trotter
