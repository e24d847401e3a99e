#pragma once

#include <string_view>

// What Pig needs to call Hive's functions. These are names in FunctionRegistry::builtin().

namespace trotter::op {

/// (value): the same slots as the type `Call::target`, which may differ only in its own meaning.
constexpr std::string_view retype = "core:retype";

}  // namespace trotter::op

namespace trotter::hive {

// Pig's classes for the three kinds of function. Its binder puts a call of the Hive function in their place.
constexpr std::string_view scalar_bridge = "HiveUDF";
constexpr std::string_view aggregate_bridge = "HiveUDAF";
constexpr std::string_view table_bridge = "HiveUDTF";

}  // namespace trotter::hive
