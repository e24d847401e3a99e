// Tables that are STORED AS AVRO.

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "storage/avro/container.hpp"
#include "storage/avro/encoder.hpp"
#include "storage/avro/formats.hpp"
#include "storage/avro/hive_schema.hpp"
#include "storage/avro/scan.hpp"
#include "storage/sequence/container.hpp"
#include "storage/table/column_fit.hpp"

namespace trotter::tables {
namespace {

using namespace avro;

class HeaderAssembler final : public FileAssembler {
 public:
  explicit HeaderAssembler(std::shared_ptr<const FileFraming> framing) : framing_{std::move(framing)} {}

  void add(std::string_view block, WritableFile& file) override {
    finish(file);
    file.append(block);
  }
  void finish(WritableFile& file) override {
    if (const auto framing = std::exchange(framing_, nullptr)) {
      file.append(framing->header);
    }
  }

 private:
  /// Null once the header is written.
  std::shared_ptr<const FileFraming> framing_;
};

std::unique_ptr<Source> scan_table(const FileLayout& layout, FileScan files, const Environment& environment) {
  // Fields of structs that nothing reads are skipped, and then put back as nulls.
  std::vector<Field> fields = layout.columns;
  std::vector<hive::Cast> refills(files.used.size());
  for (size_t i = 0; i < refills.size(); ++i) {
    if (const Field& column = layout.columns[files.columns[i]]; files.used[i] != column.type) {
      fields[files.columns[i]].type = files.used[i];
      refills[i] = fit_column(files.used[i], column, environment);
    }
  }
  files.deliver = [deliver = std::move(files.deliver), refills](size_t file, const Batch& rows, Arena& arena,
                                                                Consumer& out) {
    const auto columns = arena.allocate_span<Vector>(rows.columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      columns[i] = i < refills.size() && refills[i] ? refills[i](rows[i], arena) : rows[i];
    }
    deliver(file, {columns, rows.rows}, arena, out);
  };
  return scan_avro({std::move(files), layout_schema(layout, environment), std::move(fields)}, environment.settings);
}

std::string codec_of(const FileLayout& layout, const Settings& settings) {
  const bool compresses = settings.flag("hive.exec.compress.output", false);
  return find_property(layout.properties, codec_setting)
      .value_or(compresses ? settings.text(codec_setting).value_or("deflate") : "null");
}

FileEncoding encode_table(const FileLayout& layout, Unfit /*unfit*/, const Environment& environment) {
  const Settings& settings = environment.settings;
  const SchemaPtr schema = layout_schema(layout, environment);
  const auto zone = sequence::holds_timestamps(layout.columns) ? std::optional{default_zone(settings)} : std::nullopt;
  const auto framing = std::make_shared<const FileFraming>(*schema, codec_of(layout, settings), zone, settings);
  return {.encoder = [schema, zone = zone.value_or(utc_zone), row = Type::tuple(layout.columns)](
                         const Batch& rows,
                         Arena& arena) { return encode_records(*schema->root, as_tuples(rows, row), zone, arena); },
          .make_packer = framing->make_packer,
          .make_assembler = [framing] { return std::make_unique<HeaderAssembler>(framing); }};
}

}  // namespace

TableFormat avro_format() {
  return {.input_classes = {"org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat"},
          .output_classes = {"org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat"},
          .scan = scan_table,
          .encoding = encode_table};
}

}  // namespace trotter::tables
