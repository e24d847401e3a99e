#pragma once

#include <cstdint>
#include <string>

namespace trotter {

/// A lock on a local file, which the system releases when its process dies. Children do not inherit it.
class FileLock {
 public:
  /// `shared` and `exclusive` wait, and make the file if it is missing. `if_free` is exclusive, and does neither.
  enum class Mode : uint8_t { shared, exclusive, if_free };

  FileLock(const std::string& path, Mode mode);
  FileLock(const FileLock&) = delete;
  ~FileLock();

  /// False if `if_free` found the file locked or gone.
  [[nodiscard]] bool is_held() const { return held_; }

 private:
  int descriptor_;
  bool held_;
};

}  // namespace trotter
