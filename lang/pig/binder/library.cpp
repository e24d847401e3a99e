#include "lang/pig/binder/library.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "lang/pig/binder/walk.hpp"
#include "runtime/text/script_text.hpp"
#include "udf/registry.hpp"

namespace trotter::pig::binding {
namespace {

using Role = Library::Role;

constexpr std::string_view builtin_package = "org.apache.pig.builtin.";
constexpr std::string_view import_list = "udf.import.list";

std::string without_builtin_package(const std::string& name) {
  return name.starts_with(builtin_package) ? name.substr(builtin_package.size()) : name;
}

bool serves_as(const FormatEntry& format, Role role) {
  // A format with no summary is only for plans.
  return format.summary.empty() ? false
         : role == Role::loader ? format.make_loader != nullptr
                                : format.make_storer != nullptr;
}

bool exists(std::string_view name, Role role) {
  if (role == Role::function) {
    return FunctionRegistry::builtin().find(name) != nullptr;
  }
  const FormatEntry* format = find_format(name);
  return format && serves_as(*format, role);
}

bool is_lua(const ast::Register& code) {
  return code.language.text.empty() ? code.path.text.ends_with(".lua")
                                    : script_text::to_lower(code.language.text) == "lua";
}

std::vector<std::string> known_names(Role role) {
  std::vector<std::string> names;
  if (role == Role::function) {
    for (const FunctionEntry& entry : FunctionRegistry::builtin().entries()) {
      if (!entry.info.summary.empty()) {
        names.emplace_back(entry.info.pig);
      }
    }
    return names;
  }
  for (const FormatEntry& format : formats()) {
    if (serves_as(format, role)) {
      names.insert(names.end(), format.names.begin(), format.names.end());
    }
  }
  return names;
}

std::string_view class_part(std::string_view name) {
  return name.substr(name.rfind('.') + 1);
}

std::string_view noun(Role role) {
  return role == Role::function ? "function" : role == Role::loader ? "loader" : "storer";
}

Diagnostic summarise(const std::vector<Diagnostic>& missing) {
  std::string message = fmt::format("the script uses {} names that trotter does not have:", missing.size());
  for (const Diagnostic& one : missing) {
    message += "\n  ";
    if (one.span.file) {
      message += fmt::format("{}:{}: ", one.span.file->path, one.span.line());
    }
    message += one.hint.empty() ? one.message : fmt::format("{} ({})", one.message, one.hint);
  }
  return {.message = std::move(message), .span = missing[0].span};
}

}  // namespace

void Library::add(const ast::Register& code) {
  if (functions_ == nullptr || !is_lua(code)) {
    return;
  }
  const std::string prefix = code.name_space.text.empty() ? "" : code.name_space.text + ".";
  for (const lua::Export& member : located(code.path.span, [&] { return functions_->exports(code.path.text); })) {
    registered_.insert_or_assign(prefix + member.key, member);
  }
}

std::vector<std::string> Library::own_names() const {
  std::vector<std::string> names;
  for (const auto& [name, member] : registered_) {
    names.push_back(name);
  }
  for (const auto& [name, use] : aliases_) {
    names.push_back(name);
  }
  return names;
}

std::optional<std::string> Library::find_exactly(const Use& use, Role role, const Settings& settings) const {
  const auto registered = registered_.find(use.name);
  const std::optional<lua::Export> member = registered != registered_.end() ? registered->second
                                            : functions_                    ? functions_->find_port(use.name, settings)
                                                                            : std::nullopt;
  if (!member) {
    std::string plain = without_builtin_package(use.name);
    return exists(plain, role) ? std::optional{std::move(plain)} : std::nullopt;
  }
  std::string name = functions_->plan_name(*member, use.options);
  const Role own = name.starts_with(lua::loader_entry)   ? Role::loader
                   : name.starts_with(lua::storer_entry) ? Role::storer
                                                         : Role::function;
  if (own != role) {
    fail("'{}' is a {}, not a {}", use.name, noun(own), noun(role));
  }
  return name;
}

std::optional<std::string> Library::find_class(const Use& use, Role role, const Settings& settings) const {
  const std::string packages = settings.text(import_list).value_or("");
  for (size_t start = 0; start < packages.size();) {
    const size_t end = std::min(packages.find(':', start), packages.size());
    const std::string package = packages.substr(start, end - start);
    const Use whole{package + (package.ends_with('.') ? "" : ".") + use.name, use.options};
    if (std::optional<std::string> found = find_exactly(whole, role, settings)) {
      return found;
    }
    start = end + 1;
  }
  return find_exactly(use, role, settings);
}

void Library::define(const ast::DefineFunction& definition) {
  Use use = expand(definition.function);
  if (!definition.function.arguments.empty()) {
    use.options = definition.function.arguments;
  }
  aliases_.insert_or_assign(definition.alias.text, std::move(use));
}

Library::Use Library::expand(const ast::FunctionSpec& written) const {
  const auto alias = aliases_.find(written.name.text);
  return alias == aliases_.end() ? Use{written.name.text, written.arguments} : alias->second;
}

Library::Use Library::resolve(const ast::FunctionSpec& written, Role role, const Settings& settings) const {
  Use use = expand(written);
  std::optional<std::string> found = located(written.name.span, [&] { return find_class(use, role, settings); });
  if (!found) {
    throw Error{explain_missing(written, role)};
  }
  if (role != Role::function && found->contains('@')) {
    found = functions_->with_place(*std::move(found), written.name.span);
  }
  return {*std::move(found), std::move(use.options)};
}

FormatUse Library::stream_format(const ast::FunctionSpec& written) const {
  Use use = expand(written);
  return {without_builtin_package(use.name), std::move(use.options)};
}

Diagnostic Library::explain_missing(const ast::FunctionSpec& written, Role role) const {
  const std::string name = expand(written).name;
  Diagnostic diagnostic{fmt::format("there is no {} '{}'", noun(role), name), written.name.span};
  if (name != written.name.text) {
    diagnostic.message += fmt::format(", which '{}' stands for", written.name.text);
  }

  std::vector<std::string> candidates = known_names(role);
  for (const auto& [registered, member] : registered_) {
    candidates.push_back(registered);
  }
  const auto namesake = std::ranges::find(candidates, class_part(name), class_part);
  if (namesake != candidates.end()) {
    diagnostic.hint = fmt::format("did you mean '{}'?", *namesake);
    return diagnostic;
  }
  for (const auto& [alias, use] : aliases_) {
    if (alias != written.name.text) {
      candidates.push_back(alias);
    }
  }
  diagnostic.hint = suggest_spelling(name, candidates);
  if (diagnostic.hint.empty() && name.contains('.')) {
    diagnostic.hint = "trotter does not run Java classes, but --lua can name a Lua file that stands in for them";
  }
  return diagnostic;
}

void Library::check(std::span<const ast::Statement> statements, Settings settings) const {
  Library library = *this;
  std::vector<Diagnostic> missing;
  std::set<std::string> reported;
  // A script that `run` brings in may DEFINE any short name, so those are left until they are bound.
  bool after_run = false;
  // A command may fetch or write a Lua file, so one that fails to load after a command is left until then too.
  bool after_command = false;
  bool awaits_lua = false;
  std::vector<const ast::Register*> scripts;

  const auto require = [&](const ast::FunctionSpec& written, Role role) {
    const Use use = library.expand(written);
    const std::string& name = use.name;
    if (!awaits_lua && !located(written.name.span, [&] { return library.find_class(use, role, settings); }) &&
        (!after_run || name.contains('.')) && reported.insert(name).second) {
      missing.push_back(library.explain_missing(written, role));
      for (const ast::Register* script : scripts) {
        if (name.starts_with(script->name_space.text + ".") ||
            (script->name_space.text.empty() && !name.contains('.'))) {
          missing.back().hint = fmt::format("trotter does not run {} functions, such as those in {}",
                                            script->language.text, quote(script->path.text));
        }
      }
    }
  };
  const Walker walker{
      .on_load = [&](const ast::Load& load) { load.loader ? require(*load.loader, Role::loader) : void(); },
      .on_store = [&](const ast::Store& store) { store.storer ? require(*store.storer, Role::storer) : void(); },
      .on_call = [&](const ast::Expr& call) { require({.name = {call.text, call.span}}, Role::function); },
  };
  for (const ast::Statement& statement : statements) {
    if (const auto* definition = std::get_if<ast::DefineFunction>(&statement.value)) {
      library.define(*definition);
    } else if (const auto* code = std::get_if<ast::Register>(&statement.value); code && is_lua(*code)) {
      try {
        library.add(*code);
      } catch (const Error&) {
        if (!after_command) {
          throw;
        }
        awaits_lua = true;
      }
    } else if (code && !code->language.text.empty()) {
      scripts.push_back(code);
    } else if (const auto* command = std::get_if<ast::Command>(&statement.value)) {
      after_command = after_command || command->name.text != "set";
      after_run = after_run || command->name.text == "run";
      if (command->name.text == "set" && command->arguments.size() == 2) {
        settings.set(command->arguments[0].text, command->arguments[1].text);
      }
    }
    walk(statement, walker);
  }
  if (!missing.empty()) {
    throw Error{missing.size() == 1 ? missing[0] : summarise(missing)};
  }
}

}  // namespace trotter::pig::binding
