#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "storage/catalog/model.hpp"

// The file in which EXPORT keeps a definition, beside the data.

namespace trotter {

constexpr std::string_view export_file_name = "_metadata";

struct ExportedTable {
  Table table;
  /// An unpartitioned table has one, with no values.
  std::vector<Partition> partitions;
};

std::string write_export_file(const ExportedTable& exported);
/// Reads trotter's or Hive's. Throws Error if it is damaged.
ExportedTable read_export_file(std::string_view text);

}  // namespace trotter
