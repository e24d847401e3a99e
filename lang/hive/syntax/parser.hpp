#pragma once

#include <string>

#include "lang/hive/syntax/ast.hpp"
#include "lang/syntax/mapped_text.hpp"

namespace trotter::hive {

/// Parses one statement, without its `;`. Throws Error at the first mistake, or if trotter does not support it.
ast::Statement parse_statement(const MappedText& statement);

/// Parses a view's text. `origin` stands for the file's name in messages. Throws Error.
ast::Query parse_query(std::string text, std::string origin);

}  // namespace trotter::hive
