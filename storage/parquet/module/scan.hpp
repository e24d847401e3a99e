#pragma once

#include "storage/table/table_format.hpp"

namespace trotter::parquet {

/// A morsel is a row group, or part of a large one.
std::unique_ptr<Source> scan(const tables::FileLayout& layout, tables::FileScan request,
                             const Environment& environment);

std::vector<Field> read_columns(ReadableFile& file, const InputFile& input);

}  // namespace trotter::parquet
