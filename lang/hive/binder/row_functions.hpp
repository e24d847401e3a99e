#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "lang/hive/binder/scope.hpp"

// What computes new rows, or sees other rows than its own: windows, table functions and TRANSFORM. Each adds its nodes
// with Scope::add. The values that they give may be any expressions over the last of those nodes.

namespace trotter::hive::binding {

/// The value of each of `calls`, which are all the outermost calls with OVER in one SELECT. `named` is its WINDOW
/// clause. The scope's own values stay at hand, by Scope::replace_values.
std::vector<ExprPtr> bind_windows(Scope& scope, std::span<const ast::Expr* const> calls,
                                  std::span<const ast::NamedWindow> named);

bool is_table_function(std::string_view name);
/// The columns that a LATERAL VIEW adds to those of `scope`, which holds its input. The new nodes pass on every column.
std::vector<Term> bind_lateral_view(Scope& scope, const ast::LateralView& view);
/// The columns of a SELECT whose only item is a call of a table function.
std::vector<Term> bind_table_function(Scope& scope, const ast::SelectItem& item);

/// The columns that a script writes when it is sent `arguments`. See Scope::arranged.
std::vector<Term> bind_transform(Scope& scope, const ast::Transform& transform, std::vector<ExprPtr> arguments);

}  // namespace trotter::hive::binding
