#pragma once

#include <string_view>

namespace trotter {

std::string_view version();

}  // namespace trotter
