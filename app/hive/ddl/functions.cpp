#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "app/hive/ddl/definitions.hpp"
#include "app/hive/ddl/statements.hpp"
#include "lang/hive/binder/lua_functions.hpp"
#include "lang/syntax/script_file.hpp"
#include "storage/catalog/names.hpp"
#include "storage/fs/console.hpp"
#include "udf/registry.hpp"

namespace trotter::hive::ddl {
namespace {

/// What Hive lists among its functions, and the grammar or the binder implements.
constexpr std::string_view keyword_functions[] = {"and", "between", "case", "grouping", "in", "not", "or", "when"};

/// A URL may hold `user:password@` before its host, and a token in its query.
std::string without_credentials(std::string url) {
  if (const size_t scheme = url.find("://"); scheme != std::string::npos) {
    url.erase(std::min(url.find('?'), url.size()));
    const size_t start = scheme + 3;
    if (const size_t at = url.rfind('@'); at != std::string::npos && url.find(':', start) < at) {
      url.erase(start, at + 1 - start);
    }
  }
  return url;
}

bool is_stored(Catalog& catalog, const TableName& name) {
  return std::ranges::contains(catalog.functions(name.database), name.table, &StoredFunction::name);
}

void check_dropped(bool existed, bool if_exists, std::string_view what, std::string_view name,
                   const Settings& settings) {
  if (!existed && !if_exists && !settings.flag("hive.exec.drop.ignorenonexistent", true)) {
    fail("there is no {} {}", what, quote(name));
  }
}

std::string describe_builtin(const FunctionInfo& info, const std::string& name, bool extended) {
  std::string text = fmt::format("{}({}) - {}\n", name, info.usage, info.summary);
  if (!extended) {
    return text;
  }
  std::set<std::string_view> synonyms{info.aliases.begin(), info.aliases.end()};
  synonyms.insert(info.hive);
  synonyms.erase(name);
  if (!synonyms.empty()) {
    text += fmt::format("Synonyms: {}\n", fmt::join(synonyms, ", "));
  }
  if (!info.gives.empty() && info.gives != "*") {
    text += fmt::format("Example:\n  > SELECT {}({});\n  {}\n", name, info.example, info.gives);
  }
  return text + "Function type:BUILTIN\n";
}

}  // namespace

void run(const ast::CreateFunction& create, const DdlContext& context) {
  const Environment& environment = context.environment;
  const TableName name = qualify(create.name, environment);
  StoredFunction function{.name = name.table, .class_name = create.java_class.text};
  for (const auto& [kind, path] : create.resources) {
    std::string& resource = function.resources.emplace_back(kind.text + ' ' + without_credentials(path.text));
    // Later sessions may start in other folders.
    if (lua_file(resource) && !path.text.contains(":/")) {
      resource = kind.text + ' ' + locate_script(path.text, environment);
    }
  }
  located(create.java_class.span, [&] { return lua_name(function, environment); });
  if (create.temporary) {
    if (!create.name.database.empty()) {
      fail_at(create.name.span, "a temporary function belongs to no database");
    }
    environment.warehouse->temporary_functions[name.table] = std::move(function);
    return;
  }
  Commit commit{environment.warehouse->catalog(), {{.database = name.database}}, environment};
  function.database = environment.warehouse->database(name.database).name;
  if (is_stored(commit.catalog, name)) {
    fail_at(create.name.span, "the function {} already exists", quote(name.text()));
  }
  commit.change(change::PutFunction{std::move(function)});
  commit.finish();
}

void run(const ast::DropFunction& drop, const DdlContext& context) {
  const Environment& environment = context.environment;
  const TableName name = qualify(drop.name, environment);
  bool existed = false;
  if (drop.temporary) {
    existed = environment.warehouse->temporary_functions.erase(name.table) > 0;
  } else if (Catalog& catalog = environment.warehouse->catalog(); is_stored(catalog, name)) {
    Commit commit{catalog, {{.database = name.database}}, environment};
    commit.change(change::RemoveFunction{name.database, name.table});
    commit.finish();
    existed = true;
  }
  check_dropped(existed, drop.if_exists, "function", name.table, environment.settings);
}

void run(const ast::CreateMacro& create, const DdlContext& context) {
  check_macro(create, context.environment);
  context.environment.warehouse->macros[create.name.text] = {create.name.text, define_columns(create.parameters),
                                                             create.text};
}

void run(const ast::DropMacro& drop, const DdlContext& context) {
  const bool existed = context.environment.warehouse->macros.erase(drop.name.text) > 0;
  check_dropped(existed, drop.if_exists, "macro", drop.name.text, context.environment.settings);
}

void run(const ast::DescribeFunction& describe, const DdlContext& context) {
  Warehouse& warehouse = *context.environment.warehouse;
  const std::string name = fold_name(describe.name.text);
  const FunctionEntry* const builtin = FunctionRegistry::hive().find(name);
  if (builtin && !builtin->info.summary.empty() && !warehouse.macros.contains(name)) {
    write_output(describe_builtin(builtin->info, name, describe.extended));
    return;
  }
  const auto function = warehouse.find_function(name);
  if (!function && !warehouse.macros.contains(name) && !std::ranges::contains(keyword_functions, name)) {
    write_output(fmt::format("Function '{}' does not exist.\n", describe.name.text));
    return;
  }
  write_output(fmt::format("There is no documentation for function '{}'\n", describe.name.text));
  if (function && describe.extended) {
    write_output(fmt::format("Function class:{}\nFunction type:{}\n", function->class_name,
                             function->database.empty() ? "TEMPORARY" : "PERSISTENT"));
  }
}

std::vector<std::string> function_names(const Environment& environment) {
  Warehouse& warehouse = *environment.warehouse;
  std::set<std::string> names(std::begin(keyword_functions), std::end(keyword_functions));
  for (const FunctionEntry& entry : FunctionRegistry::hive().entries()) {
    if (!entry.info.hive.contains(':')) {
      names.emplace(entry.info.hive);
      for (const std::string_view alias : entry.info.aliases) {
        names.emplace(alias);
      }
    }
  }
  for (const auto& [name, macro] : warehouse.macros) {
    names.insert(name);
  }
  for (const auto& [name, function] : warehouse.temporary_functions) {
    names.insert(name);
  }
  for (const std::string& database : warehouse.catalog().database_names()) {
    for (const StoredFunction& function : warehouse.catalog().functions(database)) {
      names.insert(database + '.' + function.name);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace trotter::hive::ddl
