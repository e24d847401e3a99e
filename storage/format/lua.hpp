#pragma once

#include "storage/format/format.hpp"

namespace trotter {

/// The entry for a name that UserFunctions::plan_name gave, or null for any other name.
const FormatEntry* find_lua_format(std::string_view name);

}  // namespace trotter
