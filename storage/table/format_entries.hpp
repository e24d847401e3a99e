#pragma once

#include "storage/format/format.hpp"

namespace trotter {

// The formats behind table_use.hpp, which no script can name.
FormatEntry table_read_format();
FormatEntry table_write_format();
FormatEntry directory_write_format();

}  // namespace trotter
