#pragma once

#include <vector>

#include "lang/hive/syntax/ast.hpp"

namespace trotter::check {

/// The parts of a statement that name something outside it. They point into the statement.
struct HiveNames {
  /// The tables and views that its queries read and its inserts write.
  std::vector<const hive::ast::TableName*> tables;
  std::vector<const hive::ast::Expr*> calls;
};

HiveNames names_in(const hive::ast::Statement& statement);

}  // namespace trotter::check
