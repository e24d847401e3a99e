#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "storage/codec/codec.hpp"
#include "storage/format/format.hpp"
#include "storage/sequence/encoding.hpp"

// What SequenceFile, RCFile and Avro share. A header ends with a random marker, which recurs between frames as a
// "sync", so a file can be cut at any sync without reading what comes before. A frame is a record, a block or a row
// group.

namespace trotter::sequence {

constexpr size_t marker_bytes = 16;
std::string random_marker();

/// Whole frames of one file, and the syncs among them.
struct Section {
  /// Notes that a frame, or the sync before one, is next.
  void mark_frame() { frame_offset = end_offset - bytes.rest().size(); }
  /// Throws Malformed unless a sync is next.
  void take_sync();

  /// Among those scanned.
  size_t file;
  const std::string& path;
  std::string_view sync;
  /// Padded.
  Cursor bytes;
  uint64_t end_offset;
  uint64_t frame_offset;
  bool ends_file;
};

/// A format's half of a scan. Each thread has its own.
class SectionParser {
 public:
  explicit SectionParser(std::string_view name) : format{name} {}
  virtual ~SectionParser() = default;

  /// Takes the header of the file whose sections come next, and gives its sync. If it throws Malformed for want of
  /// bytes, it is called again with more.
  virtual std::string start_file(Cursor& bytes) = 0;
  /// Takes all of the section's bytes, or throws Malformed.
  virtual void parse(Section& section, Consumer& out) = 0;
  /// Throws Error for what either of those threw. If it returns instead, the scan goes on to the next morsel.
  virtual void report(const std::string& path, const Malformed& fault) const;

  /// As in "cannot read it as an RCFile".
  const std::string_view format;
};

[[noreturn]] void fail_to_read(const std::string& path, std::string_view format, const Malformed& fault);

using FileOpener = std::function<std::unique_ptr<ReadableFile>(size_t file)>;
using SectionParsers = std::function<std::unique_ptr<SectionParser>(Worker&)>;

/// Cuts files into sections, so that all threads can read one. An empty file has none.
std::unique_ptr<Source> scan_sections(std::vector<InputFile> files, FileOpener open, SectionParsers make_parser);

/// As SectionParser::start_file.
using HeaderReader = std::function<std::string(Cursor& bytes)>;
/// Shows `take` the header, unless the file is empty. Throws Malformed.
void read_header(const InputFile& input, std::unique_ptr<ReadableFile> file, const HeaderReader& take);

/// Replaces `plain` with what whole members of a codec hold, and returns that. Throws Malformed.
std::string_view decompress(const Codec& codec, std::string_view members, ByteBuffer& plain);

/// `batch` with the column that FileScan::with_offsets asks for.
Batch with_offsets(const Batch& batch, const uint64_t* offsets, Arena& arena);
/// The same for rows that are all in the frame at hand.
Batch with_frame_offset(const Batch& batch, const Section& section, Arena& arena);

}  // namespace trotter::sequence
