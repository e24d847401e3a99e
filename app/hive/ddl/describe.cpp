#include <fmt/ranges.h>

#include <algorithm>

#include "app/hive/ddl/definitions.hpp"
#include "app/hive/ddl/listing.hpp"
#include "app/hive/ddl/partition_specs.hpp"
#include "app/hive/ddl/statements.hpp"
#include "storage/catalog/names.hpp"
#include "storage/commands/actions.hpp"
#include "storage/fs/console.hpp"
#include "storage/fs/path_text.hpp"
#include "udf/hive/types.hpp"

namespace trotter::hive::ddl {
namespace {

/// A table's description has three columns.
constexpr size_t width = 3;

std::string heading(const std::string& title) {
  return line_of({""}, width) + line_of({title}, width);
}

std::string fact(const std::string& name, const std::string& value) {
  return padded_line({name, value}, width);
}

std::string column_lines(const std::vector<TableColumn>& columns, bool with_header) {
  std::string text =
      with_header ? padded_line({"# " + padded("col_name"), "data_type", "comment"}) + line_of({""}, width) : "";
  for (const auto& [name, type, comment] : columns) {
    text += padded_line({name, type, comment});
  }
  return text;
}

std::string parameter_lines(const std::string& title, const Properties& properties) {
  std::string text = properties.empty() ? "" : line_of({title}, width);
  for (const auto& [key, value] : properties) {
    text += line_of({"", padded(key), padded(escaped(value))});
  }
  return text;
}

std::string time_lines(int64_t created) {
  return fact("CreateTime:", commands::time_text(created * 1000, "%a %b %d %T %Z %Y", false)) +
         fact("LastAccessTime:", "UNKNOWN");
}

std::string kind_name(TableKind kind) {
  constexpr const char* names[] = {"MANAGED_TABLE", "EXTERNAL_TABLE", "VIRTUAL_VIEW"};
  return names[static_cast<size_t>(kind)];
}

// Java's ways of printing collections.

std::string list_text(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string map_text(const Properties& properties) {
  std::vector<std::string> items;
  for (const auto& [key, value] : properties) {
    items.push_back(key + '=' + escaped(value));
  }
  return fmt::format("{{{}}}", fmt::join(items, ", "));
}

std::string columns_text(const std::vector<TableColumn>& columns) {
  std::vector<std::string> items;
  for (const auto& [name, type, comment] : columns) {
    items.push_back(fmt::format("FieldSchema(name:{}, type:{}, comment:{})", name, type,
                                comment.empty() ? "null" : escaped(comment)));
  }
  return list_text(items);
}

std::string order_text(const StorageDescriptor& storage) {
  std::vector<std::string> items;
  for (const auto& [name, ascending] : storage.sorted_columns) {
    items.push_back(fmt::format("Order(col:{}, order:{:d})", name, ascending));
  }
  return list_text(items);
}

/// With the values that Hive gives to what was left unsaid.
StorageDescriptor as_shown(StorageDescriptor storage) {
  const bool of_view = storage.location.empty();
  storage.location = of_view ? "null" : path_uri(storage.location);
  storage.bucket_count = storage.bucket_count > 0 ? storage.bucket_count : -1;
  if (of_view) {
    storage.serde = "null";
  } else {
    storage.serde_properties.emplace("serialization.format", "1");
  }
  return storage;
}

std::string formatted_details(const Table& table, const std::optional<Partition>& partition) {
  const StorageDescriptor storage = as_shown(partition ? partition->storage : table.storage);
  std::string text;
  if (partition) {
    text = heading("# Detailed Partition Information") + fact("Partition Value:", list_text(partition->values)) +
           fact("Database:", table.name.database) + fact("Table:", table.name.table) + time_lines(partition->created) +
           fact("Location:", storage.location) + parameter_lines("Partition Parameters:", partition->properties);
  } else {
    text = heading("# Detailed Table Information") + fact("Database:", table.name.database) +
           fact("Owner:", table.owner) + time_lines(table.created) + fact("Retention:", "0") +
           (table.is_view() ? "" : fact("Location:", storage.location)) + fact("Table Type:", kind_name(table.kind)) +
           parameter_lines("Table Parameters:", table.properties);
  }
  text += heading("# Storage Information") + fact("SerDe Library:", storage.serde) +
          fact("InputFormat:", storage.input_format) + fact("OutputFormat:", storage.output_format) +
          fact("Compressed:", "No") + fact("Num Buckets:", std::to_string(storage.bucket_count)) +
          fact("Bucket Columns:", list_text(storage.bucket_columns)) + fact("Sort Columns:", order_text(storage)) +
          parameter_lines("Storage Desc Params:", storage.serde_properties);
  if (table.is_view()) {
    text += heading("# View Information") + fact("View Original Text:", table.view.text) +
            fact("View Expanded Text:", table.view.text) + fact("View Rewrite Enabled:", "No");
  }
  return text;
}

std::string extended_details(const Table& table, const std::optional<Partition>& partition) {
  const StorageDescriptor storage = as_shown(partition ? partition->storage : table.storage);
  const std::string descriptor = fmt::format(
      "lastAccessTime:0, sd:StorageDescriptor(cols:{}, location:{}, inputFormat:{}, outputFormat:{}, compressed:false, "
      "numBuckets:{}, serdeInfo:SerDeInfo(name:null, serializationLib:{}, parameters:{}), bucketCols:{}, sortCols:{})",
      columns_text(storage.columns), storage.location, storage.input_format, storage.output_format,
      storage.bucket_count, storage.serde, map_text(storage.serde_properties), list_text(storage.bucket_columns),
      order_text(storage));
  if (partition) {
    return line_of({"Detailed Partition Information",
                    fmt::format("Partition(values:{}, dbName:{}, tableName:{}, createTime:{}, {}, parameters:{})",
                                list_text(partition->values), table.name.database, table.name.table, partition->created,
                                descriptor, map_text(partition->properties)),
                    ""});
  }
  return line_of({"Detailed Table Information",
                  fmt::format("Table(tableName:{}, dbName:{}, owner:{}, createTime:{}, {}, partitionKeys:{}, "
                              "parameters:{}, viewOriginalText:{}, tableType:{})",
                              table.name.table, table.name.database, table.owner, table.created, descriptor,
                              columns_text(table.partition_keys), map_text(table.properties),
                              table.is_view() ? escaped(table.view.text) : "null", kind_name(table.kind)),
                  ""});
}

Type member_type(Type type, const ast::Name& member) {
  if (type == Kind::map && (member.text == "$key$" || member.text == "$value$")) {
    return member.text == "$key$" ? type.map_key() : type.map_value();
  }
  if (type == Kind::list && member.text == "$elem$") {
    return type.element();
  }
  for (const Field& field : is_struct(type) ? type.fields() : std::span<const Field>{}) {
    if (fold_name(field.name) == member.text) {
      return field.type;
    }
  }
  fail_at(member.span, "{} has no field {}", type_name(type), quote(member.text));
}

/// A struct is shown as its fields.
std::string describe_column(const Table& table, std::span<const ast::Name> path, bool with_header) {
  const std::vector<TableColumn> columns = table.all_columns();
  Type type = parse_type(columns[find_column(columns, path[0], table.name)].type);
  for (const ast::Name& member : path.subspan(1)) {
    type = member_type(type, member);
  }
  const Field whole{path.back().text, type};
  std::vector<TableColumn> shown;
  for (const Field& field : is_struct(type) ? type.fields() : std::span{&whole, 1}) {
    shown.push_back({fold_name(field.name), type_name(field.type), "from deserializer"});
  }
  return column_lines(shown, with_header);
}

std::string describe_table(const Table& table, const std::optional<Partition>& partition, ast::Detail detail) {
  const bool formatted = detail == ast::Detail::formatted;
  std::string text = column_lines(described_columns(partition ? partition->storage : table.storage), formatted);
  if (table.is_partitioned()) {
    text += formatted ? "" : column_lines(table.partition_keys, false);
    text += heading("# Partition Information") + column_lines(table.partition_keys, true);
  }
  if (detail == ast::Detail::extended) {
    text += line_of({""}, width) + extended_details(table, partition);
  }
  return formatted ? text + formatted_details(table, partition) : text;
}

}  // namespace

void run(const ast::DescribeTable& describe, const DdlContext& context) {
  const Environment& environment = context.environment;
  ast::TableName name = describe.table;
  std::vector<ast::Name> path = describe.column;
  // Hive 1 wrote `DESCRIBE table.column`.
  if (!name.database.empty() && !environment.warehouse->catalog().find_database(name.database) &&
      environment.warehouse->find_table(environment.warehouse->qualify("", name.database))) {
    path.insert(path.begin(), {name.name, name.span});
    name = {.name = describe.table.database, .span = name.span};
  }
  const Table table = look_up(name, environment);
  std::optional<Partition> partition;
  if (!describe.partition.keys.empty()) {
    partition = one_partition(describe.partition, table, environment.warehouse->catalog_of(table));
  }
  write_output(path.empty() ? describe_table(table, partition, describe.detail)
                            : describe_column(table, path, describe.detail == ast::Detail::formatted));
}

void run(const ast::DescribeDatabase& describe, const DdlContext& context) {
  const Database database =
      located(describe.name.span, [&] { return context.environment.warehouse->database(describe.name.text); });
  write_output(line_of({database.name, database.comment, path_uri(database.location), database.owner,
                        database.owner == "public" ? "ROLE" : "USER",
                        describe.extended && !database.properties.empty() ? map_text(database.properties) : ""}));
}

}  // namespace trotter::hive::ddl
