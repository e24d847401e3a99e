#pragma once

#include <string>

#include "lang/hive/syntax/ast.hpp"

namespace trotter::hive {

/// Parses a view's text. `origin` stands for the file's name in messages. Throws Error.
ast::Query parse_query(std::string text, std::string origin);

}  // namespace trotter::hive
