#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a catalog holds, in the shape that a Hive Metastore gives it. Names are in lower case, locations are as
// `resolve_path` gives them, and times are seconds since 1970.

namespace trotter {

using Properties = std::map<std::string, std::string, std::less<>>;

/// Nothing if it is not set.
std::optional<std::string> find_property(const Properties& properties, std::string_view key);

struct Database {
  std::string name;
  std::string comment;
  /// Where its new tables go. Empty for `default`, which follows `hive.metastore.warehouse.dir`.
  std::string location;
  std::string owner;
  Properties properties;

  bool operator==(const Database&) const = default;
};

struct TableName {
  std::string database;
  std::string table;

  /// `database.table`
  [[nodiscard]] std::string text() const { return database + '.' + table; }
  auto operator<=>(const TableName&) const = default;
};

struct TableColumn {
  std::string name;
  /// As DESCRIBE prints it: `array<struct<a:int,b:decimal(10,2)>>`.
  std::string type;
  std::string comment;

  bool operator==(const TableColumn&) const = default;
};

struct SortedColumn {
  std::string name;
  bool ascending = true;

  bool operator==(const SortedColumn&) const = default;
};

constexpr std::string_view lazy_simple_serde = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe";
constexpr std::string_view text_input_format = "org.apache.hadoop.mapred.TextInputFormat";
constexpr std::string_view text_output_format = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat";

/// Where rows are, and how they are written. Formats and SerDes go by their Java class names.
struct StorageDescriptor {
  /// Without the partition keys.
  std::vector<TableColumn> columns;
  std::string location;
  std::string input_format{text_input_format};
  std::string output_format{text_output_format};
  std::string serde{lazy_simple_serde};
  /// ROW FORMAT DELIMITED sets `field.delim` and `serialization.format`, `colelction.delim` (so Hive 2 spells it),
  /// `mapkey.delim`, `line.delim`, `escape.delim` and `serialization.null.format`. Table properties override these.
  Properties serde_properties;
  /// 0 if the table is not bucketed.
  int64_t bucket_count = 0;
  std::vector<std::string> bucket_columns;
  std::vector<SortedColumn> sorted_columns;

  bool operator==(const StorageDescriptor&) const = default;
};

struct TableIndex {
  std::string name;
  std::vector<std::string> columns;
  /// `compact`, `bitmap` or a class name.
  std::string handler;
  std::string comment;
  /// The folder that a rebuild writes in, which is deleted with the index. It need not exist.
  std::string location;
  Properties properties;

  bool operator==(const TableIndex&) const = default;
};

struct ViewQuery {
  /// The SELECT as it was written, after variables were replaced.
  std::string text;
  /// The database that its unqualified names belong to.
  std::string database;
  /// The name of the query's column behind each of the view's, so that a `*` does not grow with its table.
  std::vector<std::string> selected;

  bool operator==(const ViewQuery&) const = default;
};

enum class TableKind : uint8_t { managed, external, view };

struct Table {
  TableName name;
  TableKind kind = TableKind::managed;
  /// It lives only in the session that made it.
  bool temporary = false;
  std::string owner;
  int64_t created = 0;
  /// Of a view, only the columns count.
  StorageDescriptor storage;
  std::vector<TableColumn> partition_keys;
  /// TBLPROPERTIES, with the table's `comment`.
  Properties properties;
  ViewQuery view;
  std::vector<TableIndex> indexes;

  [[nodiscard]] bool is_view() const { return kind == TableKind::view; }
  [[nodiscard]] bool is_partitioned() const { return !partition_keys.empty(); }
  /// The columns and then the partition keys, as `*` gives them.
  [[nodiscard]] std::vector<TableColumn> all_columns() const;
  bool operator==(const Table&) const = default;
};

/// One unescaped value for each partition key. An unpartitioned table's only folder has none.
using PartitionValues = std::vector<std::string>;

struct Partition {
  PartitionValues values;
  /// The table's when the partition was made, so its columns and format may be older than the table's.
  StorageDescriptor storage;
  int64_t created = 0;
  Properties properties;

  bool operator==(const Partition&) const = default;
};

/// CREATE FUNCTION: a name for a Java class.
struct StoredFunction {
  /// Empty for a temporary function.
  std::string database;
  std::string name;
  std::string class_name;
  /// What USING names, as written.
  std::vector<std::string> resources;

  bool operator==(const StoredFunction&) const = default;
};

/// CREATE TEMPORARY MACRO.
struct StoredMacro {
  std::string name;
  std::vector<TableColumn> parameters;
  /// The expression's text.
  std::string body;
};

}  // namespace trotter
