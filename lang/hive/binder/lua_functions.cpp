#include "lang/hive/binder/lua_functions.hpp"

#include "lang/hive/binder/expressions.hpp"
#include "runtime/text/script_text.hpp"
#include "storage/catalog/warehouse.hpp"
#include "udf/lua/user_functions.hpp"

namespace trotter::hive {

std::optional<std::string> lua_file(const std::string& resource) {
  constexpr std::string_view kind = "file ";
  const bool is_lua = script_text::to_lower(resource).starts_with(kind) && resource.ends_with(".lua");
  return is_lua ? std::optional{resource.substr(kind.size())} : std::nullopt;
}

std::optional<std::string> lua_name(const StoredFunction& function, const Environment& environment) {
  UserFunctions* const functions = environment.functions;
  if (functions == nullptr) {
    return std::nullopt;
  }
  std::optional<std::string> last_file;
  std::optional<lua::Export> found;
  for (const std::string& resource : function.resources) {
    if (const auto path = lua_file(resource); path && !found) {
      found = functions->find(*path, function.class_name);
      last_file = path;
    }
  }
  if (last_file && !found) {
    std::vector<std::string> keys;
    for (const lua::Export& member : functions->exports(*last_file)) {
      keys.push_back(member.key);
    }
    throw Error{
        Diagnostic{.message = fmt::format("{} does not define {}", quote(*last_file), quote(function.class_name)),
                   .hint = suggest_spelling(function.class_name, keys)}};
  }
  found = found ? found : functions->find_port(function.class_name, environment.settings);
  if (!found) {
    return std::nullopt;
  }
  std::string name = functions->plan_name(*found, {});
  if (!name.starts_with(lua::scalar_entry) && !name.starts_with(lua::aggregate_entry)) {
    fail("{} is a loader or storer, not a function", quote(found->key));
  }
  return name;
}

std::optional<std::string> lua_name(const std::string& written, const Environment& environment) {
  Warehouse& warehouse = *environment.warehouse;
  const bool is_hidden = warehouse.macros.contains(written) || binding::is_built_in(written);
  const auto function =
      warehouse.temporary_functions.contains(written) || !is_hidden ? warehouse.find_function(written) : std::nullopt;
  return function ? lua_name(*function, environment) : std::nullopt;
}

}  // namespace trotter::hive
