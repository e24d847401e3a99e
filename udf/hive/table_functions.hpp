#pragma once

#include <string_view>

// A table function is a function of FunctionRegistry::hive() that gives an array of structs: the rows, with their
// columns' default names.

namespace trotter::hive {

/// The option with which they are called. Without it they refuse to bind, as they cannot stand within an expression.
constexpr std::string_view as_table = "table";

bool is_table_function(std::string_view name);

}  // namespace trotter::hive
