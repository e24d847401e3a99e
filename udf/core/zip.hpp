#pragma once

#include <string_view>

namespace trotter::op {

/// (lists...), at least one, which in each row are equally long and not null: the list of tuples of their elements.
constexpr std::string_view zip = "core:zip";

}  // namespace trotter::op
