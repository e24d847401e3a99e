#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "storage/catalog/retirement.hpp"

// What `trotter trash` does for tables.

namespace trotter {

struct TrashedTable {
  /// Of the file that holds `remains`.
  std::string path;
  TableRemains remains;
};

/// Oldest first.
std::vector<TrashedTable> trashed_tables(FileSystem& files);

/// Undoes the latest DROP, TRUNCATE or overwrite of `table` or `database.table`, in one commit. Rows that have taken
/// the place of those that come back go to the trash in their turn. Gives false if the trash has nothing of that table.
bool restore_table(std::string_view name, const Environment& environment);

}  // namespace trotter
