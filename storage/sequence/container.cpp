#include "storage/sequence/container.hpp"

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"

namespace trotter::sequence {
namespace {

constexpr std::string_view sequence_magic = "SEQ\6";
constexpr std::string_view rc_magic = "RCF\1";
/// Early RCFiles have a SequenceFile's header, with this class of key.
constexpr std::string_view rc_key_class = "org.apache.hadoop.hive.ql.io.RCFile$KeyBuffer";
constexpr std::string_view columns_key = "hive.io.rcfile.column.number";

std::string_view name_of(Container container) {
  return container == Container::rc_file ? "an RCFile" : "a SequenceFile";
}

bool take_flag(Cursor& bytes) {
  const auto flag = bytes.take_fixed<uint8_t>();
  if (flag > 1) {
    reject("a flag in its header is neither true nor false");
  }
  return flag == 1;
}

const Codec& take_codec(Cursor& bytes) {
  const std::string_view name = bytes.take_text();
  try {
    return codec_named(name);
  } catch (const Error& error) {
    reject(error.what());
  }
}

/// Up to the marker.
Header take_header(Cursor& bytes, Container wanted) {
  Header header;
  const std::string_view magic = bytes.take(4);
  if (magic == sequence_magic) {
    header.key_class = bytes.take_text();
    header.value_class = bytes.take_text();
  } else if (magic != rc_magic) {
    reject(magic.starts_with("SEQ") && magic[3] < ' '
               ? fmt::format("it is of version {}, and trotter reads version 6", int{magic[3]})
               : fmt::format("it is in another format, which starts with {}", quote(magic)));
  }
  header.container =
      magic == rc_magic || header.key_class == rc_key_class ? Container::rc_file : Container::sequence_file;
  if (header.container != wanted) {
    reject(fmt::format("it is {}", name_of(header.container)));
  }
  const bool compressed = take_flag(bytes);
  header.has_blocks = magic == sequence_magic && take_flag(bytes);
  if (header.has_blocks && !compressed) {
    reject("its header asks for compressed blocks, but for no codec");
  }
  header.codec = compressed ? &take_codec(bytes) : nullptr;
  for (auto entries = bytes.take_fixed<uint32_t>(); entries > 0; --entries) {
    const std::string_view key = bytes.take_text();
    if (const std::string_view value = bytes.take_text(); key == columns_key) {
      header.columns = std::max(parse_java<int32_t>(value).value_or(0), 0);
    }
  }
  if (wanted == Container::rc_file && header.columns == 0) {
    reject("its header gives no number of columns");
  }
  return header;
}

void append_header(const Header& header, ByteBuffer& out) {
  const bool is_rc = header.container == Container::rc_file;
  out.append(is_rc ? rc_magic : sequence_magic);
  if (!is_rc) {
    append_text(header.key_class, out);
    append_text(header.value_class, out);
  }
  out.append_raw(header.codec != nullptr);
  if (!is_rc) {
    out.append_raw(header.has_blocks);
  }
  if (header.codec) {
    append_text(fmt::format("org.apache.hadoop.io.compress.{}", header.codec->java_name), out);
  }
  append_size(is_rc ? 1 : 0, out);
  if (is_rc) {
    append_text(columns_key, out);
    append_text(std::to_string(header.columns), out);
  }
}

class SyncAssembler final : public tables::FileAssembler {
 public:
  explicit SyncAssembler(std::shared_ptr<const Header> header) : header_{std::move(header)} {}

  void add(std::string_view block, WritableFile& file) override {
    start(file);
    file.append(sync_);
    file.append(block);
  }
  void finish(WritableFile& file) override { start(file); }

 private:
  void start(WritableFile& file) {
    if (!std::exchange(started_, true)) {
      ByteBuffer bytes;
      append_header(*header_, bytes);
      bytes.append(std::string_view{sync_}.substr(sync_escape.size()));
      file.append(bytes.view());
    }
  }

  std::shared_ptr<const Header> header_;
  std::string sync_ = std::string{sync_escape} + random_marker();
  bool started_ = false;
};

}  // namespace

ContainerParser::ContainerParser(Container container) : SectionParser{name_of(container)}, container_{container} {}

std::string ContainerParser::start_file(Cursor& bytes) {
  header_ = take_header(bytes, container_);
  return std::string{sync_escape}.append(bytes.take(marker_bytes));
}

const Codec* table_codec(const Settings& settings) {
  return settings.flag("hive.exec.compress.output", false) ? &configured_codec(settings) : nullptr;
}

std::function<std::unique_ptr<tables::FileAssembler>()> assemblers(Header header) {
  return
      [shared = std::make_shared<const Header>(std::move(header))] { return std::make_unique<SyncAssembler>(shared); };
}

bool holds_timestamps(std::span<const Field> fields) {
  return std::ranges::any_of(fields, [](const Field& field) {
    return field.type == Meaning::timestamp || holds_timestamps(field.type.fields());
  });
}

}  // namespace trotter::sequence
