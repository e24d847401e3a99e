#include "storage/parquet/module/file_writer.hpp"

#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <deque>

#include "runtime/text/script_text.hpp"
#include "storage/parquet/module/chunk_writer.hpp"
#include "storage/parquet/module/shredder.hpp"
#include "storage/parquet/module/times.hpp"
#include "storage/parquet/parquet.hpp"
#include "storage/table/row_records.hpp"

namespace trotter::parquet {
namespace {

using arrow::Compression;

/// Hive takes a file's timestamps to be instants only if its writer's name starts thus.
constexpr std::string_view writer_name = "parquet-mr-trotter version " TROTTER_VERSION " (build 0)";
/// The bytes of the rows in a row group, before they are encoded. `parquet.block.size` may lower it.
constexpr size_t group_bytes = 16 << 20;
constexpr size_t least_group_bytes = 1 << 20;
constexpr size_t batch_rows = 1024;

struct CodecChoice {
  std::string_view name;
  Compression::type type;
  /// What Parquet's Java writer puts in the names of part files.
  std::string_view extension;
};

constexpr CodecChoice codecs[] = {
    {"uncompressed", Compression::UNCOMPRESSED, ""},
    {"snappy", Compression::SNAPPY, ".snappy"},
    {"gzip", Compression::GZIP, ".gz"},
    {"zstd", Compression::ZSTD, ".zstd"},
    {"lz4", Compression::LZ4_HADOOP, ".lz4hadoop"},
    {"lz4_raw", Compression::LZ4, ".lz4raw"},
    {"brotli", Compression::BROTLI, ".br"},
};

/// The table's properties over the session's settings.
Settings options_for(const tables::FileLayout& layout, Settings settings) {
  for (const auto& [key, value] : layout.properties) {
    if (key.starts_with("parquet.")) {
      settings.set(key, value);
    }
  }
  return settings;
}

const CodecChoice& choose_codec(const Settings& options, bool as_pig) {
  if (const auto name = options.text("parquet.compression")) {
    const auto* const found = std::ranges::find(codecs, script_text::to_lower(*name), &CodecChoice::name);
    if (found == std::end(codecs)) {
      throw Error{{.message = fmt::format("parquet.compression is {}, which trotter cannot write", quote(*name)),
                   .hint = "it may be UNCOMPRESSED, SNAPPY, GZIP, ZSTD, LZ4, LZ4_RAW or BROTLI"}};
    }
    return *found;
  }
  if (!(options.flag("hive.exec.compress.output", false) && !as_pig) &&
      !options.flag("mapreduce.output.fileoutputformat.compress", options.flag("mapred.output.compress", false))) {
    return codecs[0];
  }
  // Parquet lacks Hadoop's deflate and bzip2, and gzip is the nearest.
  const auto* const found = std::ranges::find(codecs, configured_codec(options).name, &CodecChoice::name);
  return found == std::end(codecs) ? *std::ranges::find(codecs, Compression::GZIP, &CodecChoice::type) : *found;
}

/// What all the files of an encoding share. It does not change.
struct Design {
  std::vector<Type> types;
  pq::SchemaDescriptor schema;
  std::shared_ptr<pq::WriterProperties> properties;
  /// Absent if there are no timestamps.
  std::optional<Zone> zone;
};

/// A block is the pages, then the number of rows and each chunk's summary, and then the size of that second part.
void pack_group(const Design& design, std::string_view records, ByteBuffer& out) {
  std::deque<ChunkWriter> chunks;
  for (int leaf = 0; leaf < design.schema.num_columns(); ++leaf) {
    chunks.emplace_back(*design.schema.Column(leaf), design.properties);
  }
  const JavaClock clock{design.zone.value_or(utc_zone)};
  int64_t rows = 0;
  for (Arena arena; !records.empty();) {
    const Arena::Scope scope{arena};
    const Batch batch = tables::take_rows(records, design.types, batch_rows, arena);
    auto chunk = chunks.begin();
    shred(batch, *design.schema.group_node(), clock, arena, [&](const Entries& entries) { (chunk++)->add(entries); });
    rows += static_cast<int64_t>(batch.rows);
  }
  ByteBuffer summaries;
  summaries.append_raw(rows);
  for (; !chunks.empty(); chunks.pop_front()) {
    chunks.front().finish(out, summaries);
  }
  out.append(summaries.view());
  out.append_raw(summaries.size());
}

/// It keeps only the summaries until the end, since the library's form of them is many times larger.
class GroupAssembler final : public tables::FileAssembler {
 public:
  explicit GroupAssembler(std::shared_ptr<const Design> design) : design_{std::move(design)} {}

  void add(std::string_view block, WritableFile& file) override {
    start(file);
    const auto size = load<size_t>(block.end() - sizeof(size_t));
    block.remove_suffix(sizeof size + size);
    file.append(block);
    summaries_.append(block.end(), size);
  }

  void finish(WritableFile& file) override {
    start(file);
    const auto footer = pq::FileMetaDataBuilder::Make(&design_->schema, design_->properties);
    int64_t offset = magic.size();
    for (std::string_view rest = summaries_; !rest.empty();) {
      pq::RowGroupMetaDataBuilder& group = *footer->AppendRowGroup();
      group.set_num_rows(load<int64_t>(rest.data()));
      rest.remove_prefix(sizeof(int64_t));
      int64_t bytes = 0;
      for (int leaf = 0; leaf < group.num_columns(); ++leaf) {
        bytes += ChunkWriter::describe_chunk(rest, offset, *group.NextColumnChunk());
      }
      group.Finish(bytes);
    }
    const auto properties = std::make_shared<arrow::KeyValueMetadata>();
    properties->Append(std::string{proleptic_property}, "false");
    if (design_->zone) {
      properties->Append(std::string{zone_property}, zone_id(*design_->zone));
    }
    ByteBuffer tail;
    tail.append(footer->Finish(properties)->SerializeToString());
    tail.append_raw(static_cast<uint32_t>(tail.size()));
    tail.append(magic);
    file.append(tail.view());
  }

 private:
  void start(WritableFile& file) const {
    if (summaries_.empty()) {
      file.append(magic);
    }
  }

  std::shared_ptr<const Design> design_;
  std::string summaries_;
};

}  // namespace

tables::FileEncoding encoding(const tables::FileLayout& layout, const Settings& settings) {
  const Settings options = options_for(layout, settings);
  const bool as_pig = layout.output_format == pig_output_format;
  const CodecChoice& codec = choose_codec(options, as_pig);

  const auto design = std::make_shared<Design>();
  for (const Field& column : layout.columns) {
    design->types.push_back(column.type);
  }
  design->schema.Init(file_schema(layout.columns, as_pig));
  for (int leaf = 0; leaf < design->schema.num_columns(); ++leaf) {
    if (design->schema.Column(leaf)->physical_type() == pq::Type::INT96) {
      design->zone = default_zone(settings);
    }
  }
  pq::WriterProperties::Builder properties;
  properties.version(pq::ParquetVersion::PARQUET_1_0)->created_by(std::string{writer_name})->compression(codec.type);
  if (!options.flag("parquet.enable.dictionary", true)) {
    properties.disable_dictionary();
  }
  design->properties = properties.build();

  const auto pack = [design](std::string_view records, ByteBuffer& out) { pack_group(*design, records, out); };
  return {
      .extension = as_pig ? fmt::format("{}.parquet", codec.extension) : "",
      .encoder = tables::row_records,
      .make_packer = [pack] { return pack; },
      .least_block_bytes = std::clamp(options.size("parquet.block.size", group_bytes), least_group_bytes, group_bytes),
      .make_assembler = [design] { return std::make_unique<GroupAssembler>(design); }};
}

}  // namespace trotter::parquet
