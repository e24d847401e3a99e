#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "udf/hive/cast.hpp"

// Schema evolution, for files that name their columns and record their types. All the types are Hive's.

namespace trotter::tables {

/// Which field has this name or, if none has, the first that has it in another case.
std::optional<size_t> find_field(std::span<const Field> fields, std::string_view name);

/// `stored` without the fields of structs, at any depth, that `wanted` does not name. A struct keeps at least one.
Type needed_part(Type stored, Type wanted);

/// Turns a file's values into a column's. Fields of structs go by name, and those that `stored` lacks are null. Other
/// values are cast, so one that does not fit is null. Throws Error, naming the column, if there is no such cast.
hive::Cast fit_column(Type stored, const Field& column, const Environment& environment);

}  // namespace trotter::tables
