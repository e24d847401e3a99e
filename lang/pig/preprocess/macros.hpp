#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lang/pig/preprocess/alias_mask.hpp"
#include "lang/pig/preprocess/parameters.hpp"
#include "lang/pig/syntax/parser.hpp"
#include "runtime/environment.hpp"

namespace trotter::pig {

/// Statements and macro calls whose syntax is sound, with imports in place. It refers to the Macros that filled it.
struct ParsedScript {
  struct Item {
    ParsedStatement statement;
    const TokenList* tokens = nullptr;
  };

  std::deque<Item> items;
  /// If there is one, it is given each statement that cannot be parsed or imported, and parsing goes on.
  std::function<void(const Error&, const TokenList&)> on_error;
};

struct Expansion {
  std::vector<ast::Statement> statements;
  /// The same statements as text.
  std::string text;
};

/// The macros and imports that a script knows. It shares them with the scripts that it starts with `run`.
/// Every call throws Error at the first mistake.
class Macros {
 public:
  /// `environment` must outlive this object.
  explicit Macros(const Environment& environment) : environment_{environment} {}

  /// Adds the statements of `script`, which has had its parameters replaced, to `into`. Learns its macros, so that a
  /// call may come before the definition.
  void parse(MappedText script, Parameters& parameters, ParsedScript& into);

  /// Takes the items from `script` and expands their macro calls. It stops before calling an unknown macro after a
  /// `run`, which may define it: run the statements, then call this again for the rest.
  Expansion expand(ParsedScript& script, const Parameters& parameters);

  [[nodiscard]] bool empty() const { return macros_.empty(); }

 private:
  struct Source {
    MappedText text;
    std::vector<TokenList> statements;
  };
  struct Macro {
    MacroDefinition definition;
    const MappedText* source = nullptr;
    size_t calls = 0;
  };

  void define(MacroDefinition definition, const MappedText& source);
  void import_file(const ast::Name& path, Parameters& parameters, ParsedScript& into);
  [[nodiscard]] std::optional<std::string> find_import(const std::string& written) const;
  Macro& macro_for(const MacroCall& call, const std::vector<AliasMask>& callers);
  void expand_call(const MacroCall& call, const Parameters& parameters, std::vector<AliasMask>& masks, Expansion& into);

  const Environment& environment_;
  std::deque<Source> sources_;
  std::map<std::string, Macro> macros_;
  std::set<std::string> imported_;
  size_t expanded_bytes_ = 0;
};

}  // namespace trotter::pig
