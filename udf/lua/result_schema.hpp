#pragma once

#include <string_view>

#include "runtime/type.hpp"

// The types that a Lua definition's schema gives. These throw Error.

namespace trotter::lua {

/// Several fields make a tuple. The text of the type of one of the `arguments` stands for exactly that type.
Field pig_result(std::string_view schema, std::span<const Field> arguments);
/// Likewise, with Hive's nearest types. The type may also have Hive's own spelling.
Field hive_result(std::string_view schema, std::span<const Field> arguments);
/// A loader's fields, as one tuple.
Type loaded_row(std::string_view schema);

}  // namespace trotter::lua
