#pragma once

#include <string_view>

#include "lang/hive/binder/scope.hpp"

namespace trotter::hive::binding {

/// The value of EXISTS, IN or a scalar subquery for each row of `scope`.
ExprPtr bind_subquery(Scope& scope, const ast::Expr& expr);

/// Keeps the rows of `scope` where `condition` is true. `clause` is for errors.
void filter(Scope& scope, const ast::Expr& condition, std::string_view clause);

}  // namespace trotter::hive::binding
