#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "runtime/file_system.hpp"

namespace trotter {

/// A file's contents, from start to end. One thread reads it at a time.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Fills `into`, or less of it only at the end. Throws Error, naming the file, if that is cut short or corrupt.
  virtual size_t read(std::span<char> into) = 0;
  /// How many of the file's stored bytes it has taken.
  [[nodiscard]] virtual uint64_t consumed() const = 0;
  /// Does a piece of work that a later `read` needs, or gives false if there is none. Any thread may call it at any
  /// time.
  virtual bool work_ahead() { return false; }
};

/// The bytes as they are stored.
std::unique_ptr<ByteStream> open_stored(FileSystem& files, const std::string& path);
/// The bytes after the decompression that the file's extension calls for, if any.
std::unique_ptr<ByteStream> open_decompressed(FileSystem& files, const std::string& path);
/// The same for a file that is open already.
std::unique_ptr<ByteStream> open_decompressed(std::unique_ptr<ReadableFile> file, const std::string& path);

}  // namespace trotter
