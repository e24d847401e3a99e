#pragma once

#include "storage/format/format.hpp"

namespace trotter {

FormatEntry json_loader_format();
FormatEntry json_storage_format();
FormatEntry elephant_bird_json_format();

}  // namespace trotter
