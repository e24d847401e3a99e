#pragma once

#include <span>
#include <string_view>

namespace trotter::lua {

/// The source of the files in library/, in the order in which they run.
std::span<const std::string_view> library_sources();

}  // namespace trotter::lua
