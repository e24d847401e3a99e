#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace trotter {

/// A `stream` is a pipe or a device: its size is 0, and it can be read only once.
enum class FileKind : uint8_t { file, folder, link, stream };

struct FileStatus {
  FileKind kind = FileKind::file;
  uint64_t size = 0;
  /// Milliseconds since 1970.
  int64_t modified = 0;
  uint32_t permissions = 0;
  uint32_t owner = 0;
  uint32_t group = 0;
  /// Together, these two tell one file from another, whatever their paths.
  uint64_t device = 0;
  uint64_t inode = 0;
  /// When anything about it last changed, in nanoseconds since 1970. Unlike `modified`, no program can set it back.
  int64_t changed = 0;

  [[nodiscard]] bool is_folder() const { return kind == FileKind::folder; }
  [[nodiscard]] bool same_file(const FileStatus& other) const { return device == other.device && inode == other.inode; }
};

struct FolderEntry {
  std::string name;
  FileStatus status;
};

class ReadableFile {
 public:
  virtual ~ReadableFile() = default;
  /// Fills `into`, or less of it only where the file ends. A stream must be read in order.
  virtual size_t read_at(uint64_t offset, std::span<char> into) = 0;
};

class WritableFile {
 public:
  virtual ~WritableFile() = default;
  virtual void append(std::string_view bytes) = 0;
  /// Reports any write that failed late. The bytes are not durable until FileSystem::sync.
  virtual void close() = 0;
};

/// Every access to data goes through this, so that a test can make any step fail. Paths are absolute and hold no
/// globs. Any thread may call it; an open file belongs to one thread at a time. A failure is an Error naming the path.
class FileSystem {
 public:
  enum class Links : uint8_t { follow, keep };
  enum class Renamed : uint8_t { done, target_exists, other_device };

  virtual ~FileSystem() = default;

  /// Nothing if there is no such file.
  virtual std::optional<FileStatus> status(const std::string& path, Links links = Links::follow) = 0;
  /// In name order. Links are not followed.
  virtual std::vector<FolderEntry> list(const std::string& folder) = 0;
  /// The same file's path through no link, or nothing if there is no such file.
  virtual std::optional<std::string> real_path(const std::string& path) = 0;

  virtual std::unique_ptr<ReadableFile> open(const std::string& path) = 0;
  /// Makes a new file, or gives null if the name is taken.
  virtual std::unique_ptr<WritableFile> create(const std::string& path) = 0;
  /// Opens an existing file to add to its end.
  virtual std::unique_ptr<WritableFile> extend(const std::string& path) = 0;
  /// Makes one folder, or gives false if the name is taken.
  virtual bool make_folder(const std::string& path, uint32_t permissions = 0777) = 0;

  /// Atomic, and never replaces anything.
  [[nodiscard]] virtual Renamed rename(const std::string& from, const std::string& to) = 0;
  /// Removes a file, a link or an empty folder for good. Users' data goes to the trash instead.
  virtual void remove(const std::string& path) = 0;
  /// Waits until a file's bytes, or a folder's names, would survive a power cut.
  virtual void sync(const std::string& path) = 0;

  virtual void set_permissions(const std::string& path, uint32_t permissions) = 0;
  virtual void set_modified(const std::string& path, int64_t millis) = 0;
};

}  // namespace trotter
