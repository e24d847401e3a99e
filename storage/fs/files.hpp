#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/file_system.hpp"

// Everyday steps, built on any FileSystem.

namespace trotter {

struct FoundFile {
  std::string path;
  FileStatus status;
};

std::string read_file(FileSystem& files, const std::string& path);
/// Throws Error if the name is taken.
std::unique_ptr<WritableFile> create_file(FileSystem& files, const std::string& path);
void write_file(FileSystem& files, const std::string& path, std::string_view bytes);

/// Makes `folder` and its missing parents. Those that it makes are added to `made`, outermost first, even if it fails.
void make_folders(FileSystem& files, const std::string& folder, std::vector<std::string>* made = nullptr);
/// `path` if it exists, or else its nearest parent that does.
FoundFile nearest_existing(FileSystem& files, std::string path);

/// What a user sees in a folder, in name order. Links are followed. Broken ones are left out, as are trotter's private
/// names and the checksum files that Hadoop leaves on a local disk.
std::vector<FoundFile> list_folder(FileSystem& files, const std::string& folder);
/// Visits `top` and, if `visit` gives true for a folder, what it holds. A link back to an enclosing folder is skipped.
void walk(FileSystem& files, const FoundFile& top, const std::function<bool(const FoundFile&)>& visit);

/// Removes a file or a whole folder for good. It follows no link and enters no other file system.
void remove_tree(FileSystem& files, const std::string& path);

}  // namespace trotter
