#pragma once

#include <memory>

#include "runtime/environment.hpp"

namespace trotter {

class CatalogLock;

/// While it lives, nothing is committed to the tables in TROTTER_HOME. So all that is listed meanwhile, by name or by
/// path, is from one moment. Its thread may take read locks, but must make no commit and no second Snapshot.
class Snapshot {
 public:
  /// It waits for a commit in progress, and completes one whose writer has died.
  explicit Snapshot(const Environment& environment);
  Snapshot(const Snapshot&) = delete;
  ~Snapshot();

  /// Ends this thread's Snapshot early, or gives false if it has none.
  static bool abandon();

 private:
  std::unique_ptr<CatalogLock> lock_;
};

}  // namespace trotter
