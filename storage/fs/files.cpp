#include "storage/fs/files.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {
namespace {

void walk_within(FileSystem& files, const FoundFile& file, const std::function<bool(const FoundFile&)>& visit,
                 std::vector<FileStatus>& enclosing) {
  const auto is_this = [&](const FileStatus& folder) { return folder.same_file(file.status); };
  if (std::ranges::any_of(enclosing, is_this) || !visit(file) || !file.status.is_folder()) {
    return;
  }
  enclosing.push_back(file.status);
  for (const FoundFile& child : list_folder(files, file.path)) {
    walk_within(files, child, visit, enclosing);
  }
  enclosing.pop_back();
}

void remove_within(FileSystem& files, const std::string& path, const FileStatus& status, uint64_t device) {
  if (status.is_folder()) {
    if (status.device != device) {
      fail("refusing to delete {}: it is a mount point", quote(path));
    }
    for (const FolderEntry& entry : files.list(path)) {
      remove_within(files, join_path(path, entry.name), entry.status, device);
    }
  }
  files.remove(path);
}

}  // namespace

std::string read_file(FileSystem& files, const std::string& path) {
  const auto file = files.open(path);
  std::string bytes;
  size_t size = 0;
  while (size == bytes.size()) {
    bytes.resize(size * 2 + 4096);
    size += file->read_at(size, std::span{bytes}.subspan(size));
  }
  bytes.resize(size);
  return bytes;
}

std::unique_ptr<WritableFile> create_file(FileSystem& files, const std::string& path) {
  auto file = files.create(path);
  if (!file) {
    fail("cannot create {}: it already exists", quote(path));
  }
  return file;
}

void write_file(FileSystem& files, const std::string& path, std::string_view bytes) {
  const auto file = create_file(files, path);
  file->append(bytes);
  file->close();
}

void make_folders(FileSystem& files, const std::string& folder, std::vector<std::string>* made) {
  if (const auto status = files.status(folder)) {
    if (!status->is_folder()) {
      fail("cannot make the folder {}: a file has that name", quote(folder));
    }
    return;
  }
  make_folders(files, parent_path(folder), made);
  if (files.make_folder(folder) && made) {
    made->push_back(folder);
  }
}

FoundFile nearest_existing(FileSystem& files, std::string path) {
  for (;; path = parent_path(path)) {
    if (const auto status = files.status(path)) {
      return {std::move(path), *status};
    }
  }
}

std::vector<FoundFile> list_folder(FileSystem& files, const std::string& folder) {
  std::vector<FoundFile> found;
  for (const FolderEntry& entry : files.list(folder)) {
    std::string path = join_path(folder, entry.name);
    const auto status = entry.status.kind == FileKind::link ? files.status(path) : entry.status;
    const bool is_checksum = entry.name.starts_with('.') && entry.name.ends_with(".crc");
    if (status && !is_checksum && !entry.name.starts_with(private_name_prefix)) {
      found.push_back({std::move(path), *status});
    }
  }
  return found;
}

void walk(FileSystem& files, const FoundFile& top, const std::function<bool(const FoundFile&)>& visit) {
  std::vector<FileStatus> enclosing;
  walk_within(files, top, visit, enclosing);
}

void remove_tree(FileSystem& files, const std::string& path) {
  if (const auto status = files.status(path, FileSystem::Links::keep)) {
    remove_within(files, path, *status, status->device);
  }
}

}  // namespace trotter
