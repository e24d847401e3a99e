#pragma once

#include <condition_variable>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace trotter {

class Tally;

/// Memory that is backed by temporary files, for what no operator can cut up: one bag that is larger than the budget.
/// Only about `window` bytes of it are resident at a time, so it is quick only if it is read and written in order.
class Overflow {
 public:
  /// `tally` may be null.
  Overflow(std::string folder, size_t window, Tally* tally)
      : folder_{std::move(folder)}, window_{window}, tally_{tally} {}

  /// Zeroed. Throws Error if the disk has no room.
  char* map(size_t bytes);
  void unmap(char* start);

 private:
  void keep_within_window(const std::stop_token& stop);

  std::string folder_;
  size_t window_;
  Tally* tally_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::map<char*, size_t> mappings_;
  std::jthread trimmer_;
};

}  // namespace trotter
