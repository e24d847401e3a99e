#pragma once

#include <string_view>

namespace trotter::hive::ops {

/// (value, constant array of that type with no nulls): whether the array holds the value, or null for a null.
constexpr std::string_view in_list = "hive:in_list";

}  // namespace trotter::hive::ops
