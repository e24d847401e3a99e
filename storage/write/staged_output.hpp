#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/environment.hpp"
#include "runtime/file_system.hpp"
#include "storage/fs/lease.hpp"

namespace trotter {

/// What to do when an output's name is taken.
enum class IfExists : uint8_t { fail, replace };

/// A hidden and unique name for what is being built.
std::string staging_name();
bool is_staging_path(std::string_view path);
/// Syncs a file, or a folder and all that it holds. Returns the bytes of the files.
uint64_t sync_tree(FileSystem& files, const std::string& path, const FileStatus& status);
/// Makes a small file, whole and durably. Throws Error if the name is taken.
void publish_file(const std::string& path, std::string_view bytes, const Environment& environment);

/// Throws Error if `target` could not be published. It changes nothing.
void check_output(const std::string& target, IfExists if_exists, const Environment& environment);

/// A file or folder that is built under a hidden name near its target, and appears whole or not at all.
/// If it is destroyed before it is published, it leaves nothing behind; if its process dies, the next one tidies up.
class StagedOutput {
 public:
  /// Makes the checks of `check_output`, and no file yet. The environment must outlive this object.
  StagedOutput(std::string target, IfExists if_exists, const Environment& environment);
  StagedOutput(const StagedOutput&) = delete;
  ~StagedOutput();

  /// Where to build it.
  [[nodiscard]] const std::string& path() const { return lease_.path(); }

  /// Syncs all of it, makes the target's missing parents, and renames it. What it replaces goes to the trash.
  /// Requires that its files are closed, and returns their bytes. If it throws any Error but InDoubt, the target is as
  /// it was.
  uint64_t publish();

 private:
  /// Gives false if the name is taken.
  bool move_into_place();
  void replace();

  std::string target_;
  IfExists if_exists_;
  const Environment& environment_;
  Lease lease_;
  std::vector<std::string> made_parents_;
  bool published_ = false;
};

/// A STORE's folder, staged.
class StagedFolder {
 public:
  StagedFolder(std::string target, IfExists if_exists, const Environment& environment);

  /// A new file. `name` may lead through subfolders, which are made, but not out of the folder. Any thread may call it.
  [[nodiscard]] std::unique_ptr<WritableFile> create(std::string_view name);
  /// Opens a file that `create` made, to add to its end.
  [[nodiscard]] std::unique_ptr<WritableFile> extend(std::string_view name);

  /// Hadoop adds `_SUCCESS` to a finished folder, and Hive does not.
  enum class Marker : uint8_t { success, none };
  /// Requires that its files are closed.
  void publish(Marker marker = Marker::success);

 private:
  StagedOutput output_;
  const Environment& environment_;
};

}  // namespace trotter
