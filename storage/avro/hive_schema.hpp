#pragma once

#include <vector>

#include "storage/avro/schema.hpp"
#include "storage/table/layout.hpp"

// Between Avro's schemas and tables' columns, as AvroSerDe goes. All throw Error for what the other side cannot hold.

namespace trotter::avro {

/// Whether it is an Avro table with `avro.schema.literal` or `avro.schema.url`, which then decides its columns.
bool declares_schema(const Table& table);

/// The schema that the properties declare, or else one that is made from the columns.
SchemaPtr layout_schema(const tables::FileLayout& layout, const Environment& environment);

/// Gives an Avro table the columns of its schema. If that is made from its columns, TINYINT and SMALLINT become INT.
void take_columns_from_schema(Table& table, const Environment& environment);
/// Follows a schema file that has changed. If that cannot be read, the table stays as it is, so that it can be altered
/// or dropped, and a scan or write reports the fault.
void refresh_columns(Table& table, const Environment& environment);

}  // namespace trotter::avro
