#pragma once

#include "storage/table/table_format.hpp"

namespace trotter::parquet {

/// A block is a row group.
tables::FileEncoding encoding(const tables::FileLayout& layout, const Settings& settings);

}  // namespace trotter::parquet
