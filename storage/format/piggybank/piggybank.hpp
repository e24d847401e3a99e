#pragma once

#include "storage/format/format.hpp"

namespace trotter {

FormatEntry multi_storage_format();
FormatEntry indexed_storage_format();
FormatEntry fixed_width_loader_format();
FormatEntry fixed_width_storer_format();
FormatEntry xml_loader_format();
FormatEntry regex_loader_format();
FormatEntry common_log_loader_format();
FormatEntry combined_log_loader_format();

}  // namespace trotter
