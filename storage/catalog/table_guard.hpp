#pragma once

#include <string>
#include <string_view>

#include "runtime/environment.hpp"

namespace trotter {

/// For a command that takes `path` away without telling the catalog. Throws Error if a managed table's folder lies
/// under it. Scripts refill a table's own folder, or an external one, this way, so those pass. `action` is a verb.
void check_holds_no_table(const std::string& path, std::string_view action, const Environment& environment);

}  // namespace trotter
