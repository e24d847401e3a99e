#pragma once

#include <optional>

#include "lang/hive/syntax/ddl.hpp"
#include "storage/catalog/model.hpp"

// What ROW FORMAT and STORED AS mean, for a table, a directory or a TRANSFORM.

namespace trotter::hive {

/// Sets the formats, and the SerDe that goes with them. Throws Error for an unknown name or a storage handler.
void apply_file_format(const ast::FileFormat& format, StorageDescriptor& storage);

/// Sets the SerDe, if one is named, and its properties. It comes after `apply_file_format`.
void apply_row_format(const ast::RowFormat& format, StorageDescriptor& storage);

}  // namespace trotter::hive
