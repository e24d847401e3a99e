#pragma once

#include "storage/format/format.hpp"
#include "storage/table/table_format.hpp"

namespace trotter {

FormatEntry sequence_file_loader_format();

namespace tables {

TableFormat sequence_format();
TableFormat rc_format();

}  // namespace tables
}  // namespace trotter
