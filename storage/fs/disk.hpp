#pragma once

#include <cstdint>
#include <string>

#include "runtime/file_system.hpp"

namespace trotter {

/// A file system on disks, which can do what an object store cannot.
class Disk : public FileSystem {
 public:
  /// Atomically swaps two files or folders. Gives false, with nothing changed, where that cannot be done, as on NFS.
  [[nodiscard]] virtual bool exchange(const std::string& one, const std::string& other) = 0;
  /// The size in bytes of the disk that holds `path`, or 0 if it does not say.
  virtual uint64_t capacity(const std::string& path) = 0;
};

}  // namespace trotter
