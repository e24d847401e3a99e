#pragma once

#include "storage/format/format.hpp"

namespace trotter {

FormatEntry bin_storage_format();

}  // namespace trotter
