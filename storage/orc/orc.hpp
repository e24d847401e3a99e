#pragma once

#include "storage/table/table_format.hpp"

namespace trotter {

FormatEntry orc_storage_format();

namespace tables {

TableFormat orc_format();

/// What the module's one function, `trotter_orc`, points to.
struct OrcModule {
  decltype(TableFormat::scan) scan;
  decltype(TableFormat::encoding) encoding;
  std::vector<Field> (*read_columns)(ReadableFile& file, const InputFile& input);
};

}  // namespace tables
}  // namespace trotter
