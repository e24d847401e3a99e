#include "storage/table/table_format.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "storage/avro/formats.hpp"
#include "storage/orc/orc.hpp"
#include "storage/parquet/parquet.hpp"
#include "storage/sequence/formats.hpp"

namespace trotter::tables {
namespace {

void refuse_margins(const FileLayout& layout) {
  for (const std::string_view key : {"skip.header.line.count", "skip.footer.line.count"}) {
    if (find_property(layout.properties, key).value_or("0") != "0") {
      throw Error{{.message = fmt::format("{} is set, but only text files have lines to skip", key),
                   .hint = fmt::format("use ALTER TABLE ... UNSET TBLPROPERTIES ('{}')", key)}};
    }
  }
}

const TableFormat& find_table_format(const FileLayout& layout, std::vector<std::string_view> TableFormat::* classes,
                                     const std::string& name) {
  static const std::vector<TableFormat> known{
      text_format(), sequence_format(), rc_format(), avro_format(), orc_format(), parquet::table_format(),
  };
  for (const TableFormat& format : known) {
    if (std::ranges::contains(format.*classes, name)) {
      if (const bool is_text = &format == known.data(); !is_text) {
        refuse_margins(layout);
      }
      return format;
    }
  }
  throw Error{{.message = fmt::format("trotter does not have the file format {}", name),
               .hint = "STORED AS names the formats that it has, such as TEXTFILE and SEQUENCEFILE"}};
}

}  // namespace

std::unique_ptr<Source> scan_files(const FileLayout& layout, FileScan scan, const Environment& environment) {
  return find_table_format(layout, &TableFormat::input_classes, layout.input_format)
      .scan(layout, std::move(scan), environment);
}

FileEncoding file_encoding(const FileLayout& layout, Unfit unfit, const Environment& environment) {
  return find_table_format(layout, &TableFormat::output_classes, layout.output_format)
      .encoding(layout, unfit, environment);
}

}  // namespace trotter::tables
