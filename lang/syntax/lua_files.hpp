#pragma once

#include "udf/lua/user_functions.hpp"

namespace trotter {

/// Finds Lua files, and those beside them, as scripts are found. `environment` must outlive the result.
UserFunctions::Files script_files(const Environment& environment);

}  // namespace trotter
