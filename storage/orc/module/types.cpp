#include "storage/orc/module/types.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "udf/hive/types.hpp"

namespace trotter::orc_files {
namespace {

/// Those that take no parameters. A type is written as the first kind that has it.
const std::vector<std::pair<orc::TypeKind, Type>>& plain_types() {
  static const std::vector<std::pair<orc::TypeKind, Type>> types{
      {orc::BOOLEAN, Kind::boolean},
      {orc::BYTE, Type::of(Meaning::int8)},
      {orc::SHORT, Type::of(Meaning::int16)},
      {orc::INT, Kind::int32},
      {orc::LONG, Kind::int64},
      {orc::FLOAT, Kind::float32},
      {orc::DOUBLE, Kind::float64},
      {orc::STRING, Kind::string},
      {orc::BINARY, Type::of(Meaning::binary)},
      {orc::DATE, Type::of(Meaning::date)},
      {orc::TIMESTAMP, Type::of(Meaning::timestamp)},
      {orc::TIMESTAMP_INSTANT, Type::of(Meaning::timestamp)},
      {orc::GEOMETRY, Type::of(Meaning::binary)},
      {orc::GEOGRAPHY, Type::of(Meaning::binary)},
  };
  return types;
}

Type hive_type(const orc::Type& type, int depth) {
  constexpr int deepest = 100;
  if (depth > deepest) {
    fail("its types nest more than {} deep", deepest);
  }
  std::vector<Type> inner;
  std::vector<Field> fields;
  for (size_t i = 0; i < type.getSubtypeCount(); ++i) {
    inner.push_back(hive_type(*type.getSubtype(i), depth + 1));
    fields.emplace_back(type.getKind() == orc::STRUCT ? type.getFieldName(i) : "", inner.back());
  }
  const auto length = static_cast<int>(type.getMaximumLength());
  const auto precision = static_cast<int>(type.getPrecision());
  switch (type.getKind()) {
    case orc::STRUCT: return Type::tuple(std::move(fields));
    case orc::UNION: return Type::tagged_union(inner);
    case orc::LIST: return Type::array(inner.at(0));
    case orc::MAP: return Type::map(inner.at(1), inner.at(0));
    case orc::CHAR: return hive::char_type(length);
    case orc::VARCHAR:
      return length > 0 && length <= hive::max_varchar_length ? hive::varchar_type(length) : Kind::string;
    case orc::DECIMAL:
      return precision == 0 ? hive::decimal_type(hive::max_precision, old_decimal_scale)
                            : hive::decimal_type(precision, static_cast<int>(type.getScale()));
    default: break;
  }
  for (const auto& [kind, plain] : plain_types()) {
    if (kind == type.getKind()) {
      return plain;
    }
  }
  fail("it has a column of an unknown type");
}

}  // namespace

std::vector<Field> columns_of(const orc::Type& root) {
  if (root.getKind() != orc::STRUCT) {
    fail("it holds single values, not rows");
  }
  const std::span<const Field> columns = hive_type(root, 0).fields();
  constexpr std::string_view event[] = {"operation", "originalTransaction", "bucket",
                                        "rowId",     "currentTransaction",  "row"};
  if (std::ranges::equal(columns, event,
                         [](const Field& column, std::string_view name) { return column.name == name; })) {
    throw Error{{.message = "it belongs to a Hive ACID (transactional) table, and holds changes, not rows",
                 .hint = "in Hive, copy the rows to a table that is not transactional, and read that"}};
  }
  return {columns.begin(), columns.end()};
}

std::unique_ptr<orc::Type> orc_type(Type type) {
  switch (type.meaning()) {
    case Meaning::fixed_char: return orc::createCharType(orc::CHAR, type.precision());
    case Meaning::varying_char: return orc::createCharType(orc::VARCHAR, type.precision());
    case Meaning::decimal: return orc::createDecimalType(type.precision(), type.scale());
    case Meaning::tagged_union: {
      auto alternatives = orc::createUnionType();
      for (const Field& field : type.fields().subspan(1)) {
        alternatives->addUnionChild(orc_type(field.type));
      }
      return alternatives;
    }
    default: break;
  }
  switch (type.kind()) {
    case Kind::list: return orc::createListType(orc_type(type.element()));
    case Kind::map: return orc::createMapType(orc_type(type.map_key()), orc_type(type.map_value()));
    case Kind::tuple: {
      auto fields = orc::createStructType();
      for (const Field& field : type.fields()) {
        fields->addStructField(field.name, orc_type(field.type));
      }
      return fields;
    }
    default: break;
  }
  for (const auto& [kind, plain] : plain_types()) {
    if (plain == type) {
      return orc::createPrimitiveType(kind);
    }
  }
  fail("an ORC file cannot hold values of type {}", hive::type_name(type));
}

}  // namespace trotter::orc_files
