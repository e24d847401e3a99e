#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "storage/codec/codec.hpp"
#include "storage/sequence/encoding.hpp"
#include "storage/table/table_format.hpp"

// What SequenceFile and RCFile share. A header ends with a random marker, which recurs between frames as a "sync", so
// a file can be cut at any sync without reading what comes before. A frame is a record, a block or a row group.

namespace trotter::sequence {

enum class Container : uint8_t { sequence_file, rc_file };

struct Header {
  Container container = Container::sequence_file;
  std::string key_class;
  std::string value_class;
  /// Null if nothing is compressed.
  const Codec* codec = nullptr;
  /// Whether a SequenceFile compresses blocks of records, and not each value.
  bool has_blocks = false;
  /// Of an RCFile.
  size_t columns = 0;
};

/// Whole frames of one file, and the syncs among them.
struct Section {
  /// Passes over a sync, if one is next, and notes that a frame starts there. Gives whether there was one.
  bool start_frame();

  const Header& header;
  /// Among those scanned.
  size_t file;
  const std::string& path;
  std::string_view sync;
  /// Padded.
  Cursor bytes;
  uint64_t end_offset;
  uint64_t frame_offset;
};

/// A format's half of a scan. Each thread has its own.
class SectionParser {
 public:
  virtual ~SectionParser() = default;
  /// Takes all of the section's bytes, or throws Malformed.
  virtual void parse(Section& section, Consumer& out) = 0;
};

/// Cuts files into sections, so that all threads can read one. An empty file has none.
std::unique_ptr<Source> scan_sections(Container container, std::vector<InputFile> files,
                                      std::function<std::unique_ptr<ReadableFile>(size_t file)> open,
                                      std::function<std::unique_ptr<SectionParser>(Worker&)> make_parser);

/// Replaces `plain` with what whole members of a codec hold, and returns that. Throws Malformed.
std::string_view decompress(const Codec& codec, std::string_view members, ByteBuffer& plain);

/// What `hive.exec.compress.output` and Hadoop's settings ask for, or null.
const Codec* table_codec(const Settings& settings);
/// Makes assemblers that write the header, and a sync before each block.
std::function<std::unique_ptr<tables::FileAssembler>()> assemblers(Header header);

/// `batch` with the column that FileScan::with_offsets asks for.
Batch with_offsets(const Batch& batch, const uint64_t* offsets, Arena& arena);
/// Throws Error if a table asks for lines to be skipped, since these files have none.
void refuse_margins(const tables::FileLayout& layout);

}  // namespace trotter::sequence
