#pragma once

#include <string>

#include "storage/fs/lease.hpp"

namespace trotter {

/// A new local folder under `TMPDIR` that only this user can enter. It goes, with all it holds, when the object does.
class ScratchFolder {
 public:
  ScratchFolder();

  [[nodiscard]] const std::string& path() const { return lease_.path(); }

 private:
  Lease lease_;
};

}  // namespace trotter
