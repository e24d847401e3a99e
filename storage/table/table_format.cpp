#include "storage/table/table_format.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "storage/avro/formats.hpp"
#include "storage/orc/orc.hpp"
#include "storage/parquet/parquet.hpp"
#include "storage/sequence/formats.hpp"

namespace trotter::tables {
namespace {

const TableFormat& find_table_format(std::vector<std::string_view> TableFormat::* classes, const std::string& name) {
  static const std::vector<TableFormat> known{
      text_format(), sequence_format(), rc_format(), avro_format(), orc_format(), parquet::table_format(),
  };
  for (const TableFormat& format : known) {
    if (std::ranges::contains(format.*classes, name)) {
      return format;
    }
  }
  throw Error{{.message = fmt::format("trotter does not have the file format {}", name),
               .hint = "STORED AS names the formats that it has, such as TEXTFILE and SEQUENCEFILE"}};
}

}  // namespace

std::unique_ptr<Source> scan_files(const FileLayout& layout, FileScan scan, const Environment& environment) {
  return find_table_format(&TableFormat::input_classes, layout.input_format).scan(layout, std::move(scan), environment);
}

FileEncoding file_encoding(const FileLayout& layout, Unfit unfit, const Environment& environment) {
  return find_table_format(&TableFormat::output_classes, layout.output_format).encoding(layout, unfit, environment);
}

}  // namespace trotter::tables
