#include "storage/avro/hive_schema.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/error.hpp"
#include "storage/catalog/names.hpp"
#include "udf/hive/types.hpp"

namespace trotter::avro {
namespace {

constexpr std::string_view avro_serde = "org.apache.hadoop.hive.serde2.avro.AvroSerDe";
constexpr std::string_view literal_key = "avro.schema.literal";
constexpr std::string_view url_key = "avro.schema.url";

/// `none` turns off a property that cannot be unset.
std::optional<std::string> find_setting(const Properties& properties, std::string_view key) {
  const std::optional<std::string> value = find_property(properties, key);
  return value == "none" ? std::nullopt : value;
}

bool declares(const Properties& properties) {
  return find_setting(properties, literal_key) || find_setting(properties, url_key);
}

Type leaf_type(const Schema& schema) {
  const auto is = [&](Form form, std::string_view logical_type) {
    return schema.form == form && fold_name(schema.logical_type) == logical_type;
  };
  return is(Form::bytes, "decimal")               ? hive::decimal_type(schema.precision, schema.scale)
         : is(Form::string, "char")               ? hive::char_type(schema.precision)
         : is(Form::string, "varchar")            ? hive::varchar_type(schema.precision)
         : is(Form::int32, "date")                ? Type::of(Meaning::date)
         : is(Form::int64, "timestamp-millis")    ? Type::of(Meaning::timestamp)
         : schema.form == Form::null              ? Type::of(Meaning::null)
         : plain_kind(schema.form) == Kind::bytes ? Type::of(Meaning::binary)
                                                  : plain_kind(schema.form);
}

/// `within` are the records that enclose it.
Type column_type(const Schema& nullable, std::vector<const Schema*>& within) {
  const Schema& schema = nullable.without_null();
  switch (schema.form) {
    case Form::array: return Type::array(column_type(schema.item(), within));
    case Form::map: return Type::map(column_type(schema.item(), within));
    case Form::choice: {
      std::vector<Type> types;
      for (const Schema* alternative : schema.alternatives()) {
        types.push_back(column_type(*alternative, within));
      }
      return Type::tagged_union(types);
    }
    case Form::record: break;
    default: return leaf_type(schema);
  }
  if (std::ranges::contains(within, &schema)) {
    fail("the Avro record {} holds itself, so no table can have it", quote(schema.name));
  }
  within.push_back(&schema);
  std::vector<Field> fields;
  for (const RecordField& field : schema.fields) {
    fields.emplace_back(field.name, column_type(*field.schema, within));
  }
  within.pop_back();
  return Type::tuple(std::move(fields));
}

class SchemaWriter {
 public:
  std::string record(std::string_view name, std::span<const Field> fields) {
    std::vector<std::string> listed;
    for (const Field& field : fields) {
      listed.push_back(field_json(field.name, nullable(field.type), R"(,"default":null)"));
    }
    return record_json(name.empty() ? fmt::format("record_{}", records_++) : name, listed);
  }

 private:
  std::string nullable(Type type) { return type == Meaning::null ? R"("null")" : nullable_json(plain(type)); }

  /// For a union, its branches.
  std::string plain(Type type) {
    switch (type.meaning()) {
      case Meaning::date: return R"({"type":"int","logicalType":"date"})";
      case Meaning::timestamp: return R"({"type":"long","logicalType":"timestamp-millis"})";
      case Meaning::decimal:
        return fmt::format(R"({{"type":"bytes","logicalType":"decimal","precision":{},"scale":{}}})", type.precision(),
                           type.scale());
      case Meaning::fixed_char:
      case Meaning::varying_char:
        return fmt::format(R"({{"type":"string","logicalType":"{}","maxLength":{}}})",
                           type == Meaning::fixed_char ? "char" : "varchar", type.precision());
      case Meaning::tagged_union: {
        std::vector<std::string> branches;
        for (const Field& field : type.fields().subspan(1)) {
          branches.push_back(field.type == Meaning::tagged_union ? nullable(field.type) : plain(field.type));
        }
        return fmt::format("{}", fmt::join(branches, ","));
      }
      default: break;
    }
    if (type == Kind::tuple) {
      return record("", type.fields());
    }
    if (type == Kind::list) {
      return collection_json(Form::array, nullable(type.element()));
    }
    if (type == Kind::map && hive::is_plain(type.map_key(), Kind::string)) {
      return collection_json(Form::map, nullable(type.map_value()));
    }
    const std::optional<Form> form = plain_form(type.kind());
    if (!form || hive::is_interval(type)) {
      fail("Avro has no type for {}{}", hive::type_name(type),
           type == Kind::map ? ": a map's keys must be strings" : "");
    }
    return json_string(form_name(*form));
  }

  size_t records_ = 0;
};

}  // namespace

bool declares_schema(const Table& table) {
  return table.storage.serde == avro_serde && (declares(table.properties) || declares(table.storage.serde_properties));
}

SchemaPtr layout_schema(const tables::FileLayout& layout, const Environment& environment) {
  if (layout.serde != avro_serde) {
    fail("an Avro file needs the SerDe {}, not {}", avro_serde, layout.serde);
  }
  const Properties& properties = layout.properties;
  const std::optional<std::string> literal = find_setting(properties, literal_key);
  const std::optional<std::string> url = find_setting(properties, url_key);
  if (!literal && !url) {
    const std::string space = find_property(properties, "avro.schema.namespace").value_or("");
    const std::string name = find_property(properties, "avro.schema.name").value_or("baseRecord");
    return parse_schema(SchemaWriter{}.record(space.empty() ? name : space + '.' + name, layout.columns),
                        "what the columns give");
  }
  SchemaPtr schema = literal ? parse_schema(*literal, literal_key) : read_schema_file(*url, environment);
  if (schema->root->without_null().form != Form::record) {
    fail("the Avro schema of a table must be a record, not {}", form_name(schema->root->form));
  }
  return schema;
}

void take_columns_from_schema(Table& table, const Environment& environment) {
  if (table.storage.serde != avro_serde) {
    return;
  }
  const SchemaPtr schema = layout_schema(tables::layout_of(table, table.storage), environment);
  const Schema& record = schema->root->without_null();
  const bool declared = declares_schema(table);
  std::vector<const Schema*> within{&record};
  std::vector<TableColumn> columns;
  for (const RecordField& field : record.fields) {
    columns.emplace_back(fold_name(field.name), hive::type_name(column_type(*field.schema, within)),
                         declared ? field.doc : table.storage.columns[columns.size()].comment);
  }
  // What the catalog keeps must read back.
  tables::typed_columns(columns);
  table.storage.columns = std::move(columns);
}

void refresh_columns(Table& table, const Environment& environment) {
  try {
    if (declares_schema(table)) {
      take_columns_from_schema(table, environment);
    }
  } catch (const Error&) {
    return;
  }
}

}  // namespace trotter::avro
