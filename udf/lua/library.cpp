#include "udf/lua/library.hpp"

#ifdef __clang__
#pragma clang diagnostic ignored "-Wc23-extensions"
#endif

namespace trotter::lua {
namespace {

// clang-format off
constexpr char bridge_lua[] = {
#embed "library/bridge.lua" suffix(, 0)
};
constexpr char values_lua[] = {
#embed "library/values.lua" suffix(, 0)
};
constexpr char tables_lua[] = {
#embed "library/tables.lua" suffix(, 0)
};
constexpr char dynamic_lua[] = {
#embed "library/dynamic.lua" suffix(, 0)
};
constexpr char states_lua[] = {
#embed "library/states.lua" suffix(, 0)
};
constexpr char columns_lua[] = {
#embed "library/columns.lua" suffix(, 0)
};
constexpr char loops_lua[] = {
#embed "library/loops.lua" suffix(, 0)
};
constexpr char trotter_lua[] = {
#embed "library/trotter.lua" suffix(, 0)
};
constexpr char host_lua[] = {
#embed "library/host.lua" suffix(, 0)
};
// clang-format on

constexpr std::string_view sources[] = {bridge_lua,  values_lua, tables_lua,  dynamic_lua, states_lua,
                                        columns_lua, loops_lua,  trotter_lua, host_lua};

}  // namespace

std::span<const std::string_view> library_sources() {
  return sources;
}

}  // namespace trotter::lua
