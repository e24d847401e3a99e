#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/file_system.hpp"
#include "storage/fs/file_lock.hpp"

namespace trotter {

/// Owns a path of work in progress, which need not exist yet. What is there is deleted when the lease is destroyed or,
/// if the process dies, by a later `sweep_leases`. No other write may ever use the path.
class Lease {
 public:
  /// It is noted in TROTTER_HOME, without a sync. If that cannot be written the job goes on, but is never swept.
  Lease(FileSystem& files, std::string path);
  Lease(const Lease&) = delete;
  ~Lease();

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Notes durably that the work is complete, and is to be renamed to `target` should this process leave that missing.
  void promise(const std::string& target);
  /// Leaves the path to a later sweep, as a process that died would.
  void abandon() { is_abandoned_ = true; }

 private:
  FileSystem& files_;
  std::string path_;
  std::string target_;
  std::string note_;
  std::optional<FileLock> lock_;
  /// Why there is no note, if there is none.
  std::string failure_;
  bool is_abandoned_ = false;
};

/// Settles the leases of this user's dead processes, but for paths that are `still_needed`. It never waits for a live
/// one, and only warns of a failure.
void sweep_leases(FileSystem& files, const std::function<bool(const std::string& path)>& still_needed);

/// It holds the process's id, so that a person can tell whether what it names is still in use.
std::string unique_name();

}  // namespace trotter
