#pragma once

#include <string>
#include <string_view>

#include "runtime/vector/vector.hpp"
#include "udf/lua/frame.hpp"

// Vectors as library/columns.lua reads and writes them.

namespace trotter::lua {

/// `text` as Lua source.
std::string string_literal(std::string_view text);
/// As a schema function is shown it: in Pig's spelling, or in Hive's if Pig has no such type.
std::string type_text(Type type);
/// Lua source for the tree of nodes that describes a type.
std::string describe_type(Type type);

/// The columns of `tuple`, whose fields are the batch's.
const Column* lend_columns(const Batch& batch, Type tuple, Arena& arena);
/// Copies what a loop wrote. Throws Error for a number that its type cannot hold.
Vector collect_result(Type type, const Frame& frame, Arena& arena);

}  // namespace trotter::lua
