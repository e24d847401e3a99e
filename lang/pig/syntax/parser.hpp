#pragma once

#include <variant>
#include <vector>

#include "lang/pig/syntax/ast.hpp"
#include "lang/pig/syntax/lexer.hpp"

namespace trotter::pig {

struct MacroDefinition {
  ast::Name name;
  std::vector<ast::Name> parameters;
  std::vector<ast::Name> results;
  const Token* body = nullptr;
};

struct MacroCall {
  std::vector<ast::Name> results;
  ast::Name name;
  std::vector<const Token*> arguments;
};

struct Import {
  ast::Name path;
};

/// The preprocessor deals with all but the first.
using ParsedStatement = std::variant<ast::Statement, MacroDefinition, MacroCall, Import>;

/// Also sets the tokens' roles. The result's macros refer to the tokens. Throws Error at the first mistake.
ParsedStatement parse_statement(const TokenList& statement);

}  // namespace trotter::pig
