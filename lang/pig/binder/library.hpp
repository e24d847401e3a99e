#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/pig/syntax/ast.hpp"
#include "runtime/environment.hpp"
#include "storage/format/format.hpp"
#include "udf/lua/user_functions.hpp"

namespace trotter::pig::binding {

/// Finds functions, loaders and storers by the names that a script uses for them: a DEFINE's alias, a name from a
/// Lua file, a class name, or a class name less a package of `udf.import.list`.
class Library {
 public:
  enum class Role : uint8_t { function, loader, storer };

  /// A name that the registry or the list of formats knows, and its constructor's arguments.
  struct Use {
    std::string name;
    std::vector<std::string> options;
  };

  /// Without `functions`, there are none in Lua.
  explicit Library(UserFunctions* functions) : functions_{functions} {}

  /// Runs a Lua file to learn its names. Other code is ignored.
  void add(const ast::Register& code);
  /// The class need not exist until the alias is used.
  void define(const ast::DefineFunction& definition);

  /// The names that REGISTER and DEFINE have given.
  [[nodiscard]] std::vector<std::string> own_names() const;

  /// Throws Error at the name if trotter has no such thing.
  [[nodiscard]] Use resolve(const ast::FunctionSpec& written, Role role, const Settings& settings) const;
  /// As a STREAM's INPUT or OUTPUT names it. The stream decides whether it can use it.
  [[nodiscard]] FormatUse stream_format(const ast::FunctionSpec& written) const;

  /// Throws one Error for all that `statements` use and trotter lacks.
  void check(std::span<const ast::Statement> statements, Settings settings) const;

 private:
  /// As in Pig, an alias ignores any arguments that are written after it.
  [[nodiscard]] Use expand(const ast::FunctionSpec& written) const;
  [[nodiscard]] Diagnostic explain_missing(const ast::FunctionSpec& written, Role role) const;
  /// The name that a plan has for it, if there is such a thing.
  [[nodiscard]] std::optional<std::string> find_class(const Use& use, Role role, const Settings& settings) const;
  [[nodiscard]] std::optional<std::string> find_exactly(const Use& use, Role role, const Settings& settings) const;

  UserFunctions* functions_;
  std::map<std::string, lua::Export> registered_;
  std::map<std::string, Use> aliases_;
};

}  // namespace trotter::pig::binding
