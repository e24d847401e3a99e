#pragma once

#include <atomic>

#include "lang/hive/binder/binder.hpp"
#include "lang/hive/syntax/ast.hpp"

namespace trotter::hive {

/// Prints what EXPLAIN or ILLUSTRATE shows of a statement. It changes no table or file.
void explain_statement(const BoundStatement& bound, ast::Statement::Showing showing, const Environment& environment,
                       const std::atomic<bool>& cancelled);

}  // namespace trotter::hive
