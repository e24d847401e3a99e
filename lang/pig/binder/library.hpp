#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "lang/pig/syntax/ast.hpp"
#include "runtime/environment.hpp"
#include "storage/format/format.hpp"

namespace trotter::pig::binding {

/// Finds functions, loaders and storers by the names that a script uses for them: a DEFINE's alias, a class name, or
/// a class name less a package of `udf.import.list`.
class Library {
 public:
  enum class Role : uint8_t { function, loader, storer };

  /// A name that the registry or the list of formats knows, and its constructor's arguments.
  struct Use {
    std::string name;
    std::vector<std::string> options;
  };

  /// The class need not exist until the alias is used.
  void define(const ast::DefineFunction& definition);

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

  std::map<std::string, Use> aliases_;
};

}  // namespace trotter::pig::binding
