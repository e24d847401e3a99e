#pragma once

#include <string>
#include <string_view>

namespace trotter {

std::string_view version();

/// What --version prints.
std::string version_text();

}  // namespace trotter
