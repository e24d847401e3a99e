#pragma once

#include <string>

#include "lang/hive/syntax/query.hpp"
#include "storage/catalog/model.hpp"

namespace trotter::hive {

/// A value in a PARTITION clause, as the catalog spells it: `01` is `1` for an INT. Throws Error if it does not fit.
std::string partition_value(const ast::Name& written, const TableColumn& key);

}  // namespace trotter::hive
