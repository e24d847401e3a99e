#include "storage/catalog/export_file.hpp"

#include "runtime/error.hpp"
#include "storage/catalog/archive.hpp"

namespace trotter {

template <>
inline constexpr auto archive::members<ExportedTable> = std::tuple{&ExportedTable::table, &ExportedTable::partitions};

std::string write_export_file(const ExportedTable& exported) {
  return archive::encode("export", exported);
}

ExportedTable read_export_file(std::string_view text) {
  auto exported = archive::decode<ExportedTable>("export", text);
  for (const Partition& partition : exported.partitions) {
    if (partition.values.size() != exported.table.partition_keys.size()) {
      fail("this export is damaged: a partition does not have a value for each key");
    }
  }
  return exported;
}

}  // namespace trotter
