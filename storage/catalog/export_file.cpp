#include "storage/catalog/export_file.hpp"

#include <simdjson.h>

#include "runtime/error.hpp"
#include "storage/catalog/archive.hpp"

namespace trotter {

template <>
inline constexpr auto archive::members<ExportedTable> = std::tuple{&ExportedTable::table, &ExportedTable::partitions};

namespace {

// Hive writes its metastore's structs in Thrift's JSON: `{"1":{"str":"name"},"2":{"lst":["str",1,"item"]}}`, where the
// numbers are the fields' ids.

using Json = simdjson::dom::element;

/// Empty if the field is not set.
std::string text_field(Json record, std::string_view id) {
  return std::string{record[id].error() ? "" : std::string_view{record[id]["str"]}};
}

std::vector<Json> list_field(Json record, std::string_view id) {
  std::vector<Json> items;
  if (!record[id].error()) {
    // The type and the count come first.
    for (size_t position = 0; const Json item : simdjson::dom::array{record[id]["lst"]}) {
      if (position++ >= 2) {
        items.push_back(item);
      }
    }
  }
  return items;
}

std::vector<std::string> texts_field(Json record, std::string_view id) {
  std::vector<std::string> texts;
  for (const Json item : list_field(record, id)) {
    texts.emplace_back(std::string_view{item});
  }
  return texts;
}

Properties properties_field(Json record, std::string_view id) {
  Properties properties;
  if (!record[id].error()) {
    for (const auto [key, value] : simdjson::dom::object{record[id]["map"].at(3)}) {
      properties.emplace(key, std::string_view{value});
    }
  }
  return properties;
}

std::vector<TableColumn> columns_field(Json record, std::string_view id) {
  std::vector<TableColumn> columns;
  for (const Json column : list_field(record, id)) {
    columns.push_back({text_field(column, "1"), text_field(column, "2"), text_field(column, "3")});
  }
  return columns;
}

StorageDescriptor storage_field(Json record, std::string_view id) {
  const Json fields = record[id]["rec"];
  const Json serde = fields["7"]["rec"];
  StorageDescriptor storage{.columns = columns_field(fields, "1"),
                            .input_format = text_field(fields, "3"),
                            .output_format = text_field(fields, "4"),
                            .serde = text_field(serde, "2"),
                            .serde_properties = properties_field(serde, "3"),
                            .bucket_count = std::max<int64_t>(fields["6"]["i32"].get_int64(), 0),
                            .bucket_columns = texts_field(fields, "8")};
  for (const Json order : list_field(fields, "9")) {
    storage.sorted_columns.push_back({text_field(order, "1"), int64_t{order["2"]["i32"]} == 1});
  }
  return storage;
}

ExportedTable read_hive_export(std::string_view text) try {
  simdjson::dom::parser outer;
  simdjson::dom::parser inner;
  const Json whole = outer.parse(text.data(), text.size());
  const auto parse = [&](std::string_view record) -> Json { return inner.parse(record.data(), record.size()); };
  const Json table = parse(whole["table"]);
  ExportedTable exported{{.name = {text_field(table, "2"), text_field(table, "1")},
                          .storage = storage_field(table, "7"),
                          .partition_keys = columns_field(table, "8"),
                          .properties = properties_field(table, "9")}};
  if (!exported.table.is_partitioned()) {
    exported.partitions.push_back({.storage = exported.table.storage});
    return exported;
  }
  for (const Json item : simdjson::dom::array{whole["partitions"]}) {
    const Json partition = parse(item);
    exported.partitions.push_back({.values = texts_field(partition, "1"), .storage = storage_field(partition, "6")});
  }
  return exported;
} catch (const simdjson::simdjson_error& error) {
  fail("this export is damaged: {}", error.what());
}

}  // namespace

std::string write_export_file(const ExportedTable& exported) {
  return archive::encode("export", exported);
}

ExportedTable read_export_file(std::string_view text) {
  auto exported = text.starts_with('{') ? read_hive_export(text) : archive::decode<ExportedTable>("export", text);
  for (const Partition& partition : exported.partitions) {
    if (partition.values.size() != exported.table.partition_keys.size()) {
      fail("this export is damaged: a partition does not have a value for each key");
    }
  }
  return exported;
}

}  // namespace trotter
