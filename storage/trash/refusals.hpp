#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/environment.hpp"

namespace trotter {

/// A folder that nothing may delete, overwrite or move, and nor may its parents be.
struct GuardedFolder {
  std::string path;
  /// Such as "the working folder".
  std::string_view role;
};

/// Why a normal path must stay, or nothing if it may go. It touches no file.
std::optional<std::string> refusal(std::string_view path, std::span<const GuardedFolder> guarded);

/// Throws Error if `path` is the root, a top-level folder, a mount point, the home folder, the working folder,
/// TROTTER_HOME or a parent of one, by whatever links it is reached. A link that it ends in stands only for itself.
/// `action` is a verb for the message.
void check_removable(const std::string& path, std::string_view action, const Environment& environment);

/// `path`, through no link but for its last name.
std::string path_in_real_folder(FileSystem& files, const std::string& path);

/// `path`, through no link at all. It need not exist.
std::string path_through_no_link(FileSystem& files, const std::string& path);

}  // namespace trotter
