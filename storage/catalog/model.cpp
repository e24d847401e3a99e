#include "storage/catalog/model.hpp"

namespace trotter {

std::optional<std::string> find_property(const Properties& properties, std::string_view key) {
  const auto entry = properties.find(key);
  return entry == properties.end() ? std::nullopt : std::optional{entry->second};
}

std::vector<TableColumn> Table::all_columns() const {
  std::vector<TableColumn> columns = storage.columns;
  columns.insert(columns.end(), partition_keys.begin(), partition_keys.end());
  return columns;
}

}  // namespace trotter
