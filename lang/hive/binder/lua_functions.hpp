#pragma once

#include <optional>
#include <string>

#include "runtime/environment.hpp"

namespace trotter {
struct StoredFunction;
}

namespace trotter::hive {

/// The Lua file that a resource such as `FILE f.lua` names, if it does.
std::optional<std::string> lua_file(const std::string& resource);

/// The registry's name for the Lua definition that CREATE FUNCTION meant: one in a file that it names, or else one
/// that stands in for its class. Throws Error if it names Lua files, and they lack it.
std::optional<std::string> lua_name(const StoredFunction& function, const Environment& environment);
/// The same for a function as a query names it.
std::optional<std::string> lua_name(const std::string& written, const Environment& environment);

}  // namespace trotter::hive
