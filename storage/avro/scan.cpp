#include "storage/avro/scan.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "storage/avro/container.hpp"
#include "storage/avro/decoder.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/sequence/sections.hpp"

namespace trotter::avro {
namespace {

using sequence::Section;

struct SharedScan : AvroScan {
  SharedScan(AvroScan scan, const Settings& session) : AvroScan{std::move(scan)}, settings{session} {
    std::vector<Field> wanted;
    for (const size_t position : files.columns) {
      places.push_back(std::ranges::find(wanted, fields[position]) - wanted.begin());
      if (places.back() == wanted.size()) {
        wanted.push_back(fields[position]);
      }
    }
    row = rows_are_records ? Type::tuple(std::move(wanted)) : fields[0].type;
    damage.resize(files.files.size());
  }

  const Settings& settings;
  bool rows_are_records = reader->root->without_null().form == Form::record;
  /// What the decoder gives, and where each column is in that.
  Type row;
  std::vector<size_t> places;
  /// One for each file.
  std::vector<Warning> damage;
};

class BlockParser final : public sequence::SectionParser {
 public:
  BlockParser(std::shared_ptr<const SharedScan> scan, Worker& worker)
      : SectionParser{file_description},
        scan_{std::move(scan)},
        worker_{worker},
        deliver_{scan_->files.deliver},
        plain_{worker.execution.memory} {}

  std::string start_file(Cursor& bytes) override {
    Header next = take_header(bytes);
    if (!decoder_ || next.schema_json != header_.schema_json || next.zone != header_.zone ||
        next.proleptic != header_.proleptic) {
      decoder_.reset();
      writer_ = writer_schema(next);
      decoder_.emplace(*writer_->root, *scan_->reader->root, scan_->row, calendar_of(next));
    }
    header_ = std::move(next);
    return header_.sync;
  }

  void parse(Section& section, Consumer& out) override {
    Cursor& bytes = section.bytes;
    if (bytes.rest().starts_with(section.sync)) {
      section.take_sync();
    }
    while (!bytes.empty()) {
      section.mark_frame();
      const int64_t rows = take_long(bytes);
      const std::string_view stored = take_bytes(bytes);
      // Any other section leaves its last sync to the next.
      if (section.ends_file || !bytes.empty()) {
        section.take_sync();
      }
      const auto& skips = scan_->files.skips;
      if (!skips || !skips(section.file, section.frame_offset, section.frame_offset + 1)) {
        const Cursor block{header_.codec->unpack(stored, plain_)};
        push_block(block, checked_count(rows, block), section, out);
      }
    }
  }

  void report(const std::string& path, const Malformed& fault) const override {
    if (!scan_->skips_damage) {
      SectionParser::report(path, fault);
    }
    const std::vector<InputFile>& files = scan_->files.files;
    scan_->damage[std::ranges::find(files, path, &InputFile::path) - files.begin()].once(
        [&] { return fmt::format("rows of {} are left out, as ignore_bad_files asks: {}", quote(path), fault.cause); });
  }

 private:
  [[nodiscard]] Calendar calendar_of(const Header& header) const {
    Calendar calendar{.proleptic = header.proleptic, .settings = &scan_->settings};
    try {
      if (!header.zone.empty()) {
        calendar.zone = find_zone(header.zone).or_else([&] { return std::optional{require_java_zone(header.zone)}; });
      }
    } catch (const Error& error) {
      reject(error.what());
    }
    return calendar;
  }

  void push_block(Cursor block, size_t rows, const Section& section, Consumer& out) {
    Arena& arena = worker_.scratch;
    while (rows > 0 && decoder_) {
      const Arena::Scope scope{arena};
      const size_t count = std::min(rows, worker_.execution.batch_rows);
      const Vector values = decoder_->take(block, count, arena);
      if ((rows -= count) == 0) {
        block.expect_end();
      }
      const auto columns = arena.allocate_span<Vector>(scan_->places.size());
      std::ranges::transform(scan_->places, columns.begin(),
                             [&](size_t place) { return scan_->rows_are_records ? values.children[place] : values; });
      Batch batch{columns, count};
      if (scan_->files.with_offsets) {
        batch = sequence::with_frame_offset(batch, section, arena);
      }
      deliver_(section.file, batch, arena, out);
    }
    block.expect_end();
  }

  std::shared_ptr<const SharedScan> scan_;
  Worker& worker_;
  decltype(tables::FileScan::deliver) deliver_;
  ByteBuffer plain_;
  Header header_;
  SchemaPtr writer_;
  std::optional<Decoder> decoder_;
};

}  // namespace

std::unique_ptr<Source> scan_avro(AvroScan scan, const Settings& settings) {
  const auto shared = std::make_shared<const SharedScan>(std::move(scan), settings);
  return sequence::scan_sections(shared->files.files, shared->files.open,
                                 [shared](Worker& worker) { return std::make_unique<BlockParser>(shared, worker); });
}

SchemaPtr schema_in(const InputFile& file, FileSystem& files, bool skips_damage) {
  SchemaPtr schema;
  try {
    sequence::read_header(file, files.open(file.path), [&](Cursor& bytes) {
      const Header header = take_header(bytes);
      schema = writer_schema(header);
      return header.sync;
    });
  } catch (const Malformed& fault) {
    if (!skips_damage) {
      sequence::fail_to_read(file.path, file_description, fault);
    }
  }
  return schema;
}

}  // namespace trotter::avro
