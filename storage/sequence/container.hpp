#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "storage/codec/codec.hpp"
#include "storage/sequence/sections.hpp"
#include "storage/table/table_format.hpp"

// The headers and syncs of SequenceFile and RCFile.

namespace trotter::sequence {

enum class Container : uint8_t { sequence_file, rc_file };

/// A sync is this, which no record has for its length, and then the marker.
constexpr std::string_view sync_escape = "\xFF\xFF\xFF\xFF";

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

class ContainerParser : public SectionParser {
 public:
  explicit ContainerParser(Container container);
  std::string start_file(Cursor& bytes) final;

 protected:
  [[nodiscard]] const Header& header() const { return header_; }

 private:
  Container container_;
  Header header_;
};

/// Passes over a sync, if one is next, and notes that a frame starts there. Gives whether there was one.
inline bool start_frame(Section& section) {
  section.mark_frame();
  const std::string_view rest = section.bytes.rest();
  if (rest.size() < sync_escape.size() || load<uint32_t>(rest.data()) != load<uint32_t>(sync_escape.data())) {
    return false;
  }
  section.take_sync();
  return true;
}

/// What `hive.exec.compress.output` and Hadoop's settings ask for, or null.
const Codec* table_codec(const Settings& settings);
/// Makes assemblers that write the header, and a sync before each block.
std::function<std::unique_ptr<tables::FileAssembler>()> assemblers(Header header);

/// At any depth. Only then is the local zone worth finding.
bool holds_timestamps(std::span<const Field> fields);

}  // namespace trotter::sequence
