#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/file_system.hpp"
#include "runtime/pipeline.hpp"
#include "storage/format/format.hpp"

namespace trotter {

/// Whole lines of one file, never none. Each ends in LF, CRLF or CR, except perhaps the file's last.
struct LineChunk {
  /// Valid until `parse` returns. `block_padding` bytes past its end may be read, and hold anything.
  std::string_view text;
  const InputFile& file;
  /// Whether it holds the file's first line. A byte order mark has been dropped.
  bool starts_file;
  /// Where it starts in the file, once that is decompressed.
  uint64_t offset;
  FileSystem& files;
  /// The file's place among those scanned.
  size_t file_number = 0;
  /// Whether it holds the file's last line.
  bool ends_file = false;

  /// `path:line` for a byte of `text`. It reads the file again, so it is only for errors.
  [[nodiscard]] std::string place(const char* at) const;
};

/// `path:line` for a byte of a file, once that is decompressed. It reads the file as far as that.
std::string place_in_file(const InputFile& file, uint64_t target, FileSystem& files);

/// A format's half of a scan. Each thread has its own.
class LineParser {
 public:
  virtual ~LineParser() = default;
  virtual void parse(const LineChunk& chunk, Consumer& out) = 0;
};

struct LineFormat {
  std::function<std::unique_ptr<LineParser>(Worker&)> make_parser;
  /// Only for records that are not lines. Given bytes that start with a record, it says how many of them are whole
  /// records, or 0 to be shown more. A file's last chunk is whatever is left. Threads then take turns to read a file.
  std::function<size_t(std::string_view)> whole_records;
  /// Whether to leave byte order marks alone.
  bool binary = false;
  /// If there is one: the lines that start in bytes [start, end) of a file are not parsed where it gives true.
  std::function<bool(size_t file_number, uint64_t start, uint64_t end)> skips;
  /// If there is one, it opens the files in place of the file system.
  std::function<std::unique_ptr<ReadableFile>(size_t file_number)> open;
};

/// Cuts files into morsels, decompressing them by extension. A file of size 0 may be a pipe, and is read to its end.
/// With `ordered` false, several compressed files are read at once.
std::unique_ptr<Source> scan_lines(std::vector<InputFile> files, bool ordered, LineFormat format);

/// Removes the first line and its ending from `text`, and returns the line.
std::string_view take_line(std::string_view& text);

}  // namespace trotter
