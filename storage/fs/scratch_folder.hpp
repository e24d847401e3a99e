#pragma once

#include <string>

namespace trotter {

/// A new local folder under `TMPDIR` that only this user can enter. It goes, with all it holds, when the object does.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace trotter
