#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/type.hpp"
#include "storage/catalog/model.hpp"

namespace trotter::tables {

/// All that a reader or writer must know about a set of files. Partitions of one table may differ in it.
struct FileLayout {
  /// Without the partition keys.
  std::vector<Field> columns;
  std::string serde{lazy_simple_serde};
  std::string input_format{text_input_format};
  std::string output_format{text_output_format};
  /// The SerDe's properties and the table's, as one.
  Properties properties;

  /// Whether a property is `true`, in any case.
  [[nodiscard]] bool flag(std::string_view key) const;
  bool operator==(const FileLayout&) const = default;
};

std::vector<Field> typed_columns(std::span<const TableColumn> columns);

/// `own` is the table's storage, or a partition's.
FileLayout layout_of(const Table& table, const StorageDescriptor& own);
/// Whether two partitions of one table have the same layout.
bool same_layout(const StorageDescriptor& a, const StorageDescriptor& b);

}  // namespace trotter::tables
