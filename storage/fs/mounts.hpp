#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/environment.hpp"

namespace trotter {

/// One `PREFIX=FOLDER` of `trotter.mount`. A relative folder starts where the process does, so `cd` does not move it.
struct Mount {
  /// `hdfs://namenode:8020`, or "" for a prefix that is a plain path.
  std::string origin;
  std::string prefix;
  std::string folder;
};

/// For errors that a path meant for a cluster would cause.
constexpr std::string_view mount_hint =
    "if this is a cluster's path, map it to a local folder with -Dtrotter.mount=PREFIX=FOLDER";

/// Throws Error if the setting is malformed.
std::vector<Mount> read_mounts(const Settings& settings);

/// Where a written path is: what the user wrote goes on from what a mount or a folder contributes.
struct Location {
  std::string base;
  std::string rest;
  /// How the user would write `base`, or "" if the path was relative.
  std::string written_base;

  [[nodiscard]] std::string path() const;
  /// Only `rest` can hold wildcards.
  [[nodiscard]] std::string glob() const;
};

/// The longest prefix wins. Relative paths start at `folder`, and they and `file:` paths bypass the mounts.
/// Throws Error for an empty path, and for another file system that is not mounted.
Location locate(std::string_view written, const std::vector<Mount>& mounts, std::string_view folder);

}  // namespace trotter
