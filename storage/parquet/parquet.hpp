#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "storage/table/table_format.hpp"

// Parquet, as a table format and as Pig's loader and storer. All that touches a file is in the module.

namespace trotter::parquet {

tables::TableFormat table_format();
FormatEntry loader_format();
FormatEntry storer_format();

/// Whether columns and fields go by position, not name.
constexpr std::string_view index_access_property = "parquet.column.index.access";

/// The output format of a layout that is to be written as Pig writes: each bag directly repeats its tuple.
constexpr std::string_view pig_output_format = "org.apache.parquet.hadoop.ParquetOutputFormat";

/// What the module's `trotter_parquet` returns.
struct Module {
  decltype(tables::TableFormat::scan) scan;
  /// A file's columns, in Hive's types.
  std::vector<Field> (*read_columns)(ReadableFile& file, const InputFile& input);
  tables::FileEncoding (*encoding)(const tables::FileLayout& layout, const Settings& settings);
};

}  // namespace trotter::parquet
