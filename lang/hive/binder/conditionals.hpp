#pragma once

#include <vector>

#include "udf/expr/expr.hpp"

// Hive's conditions and choices, made of the engine's own. Each casts its operands as Hive does, and throws Error at
// `span` if they do not mix.

namespace trotter::hive::binding {

/// False where the condition is null.
ExprPtr is_true(const ExprPtr& condition);

/// The result of the first condition that is true. There is one more result than there are conditions: the ELSE.
ExprPtr make_case(const std::vector<ExprPtr>& conditions, std::vector<ExprPtr> results, std::string_view what,
                  const Environment* environment, const Span& span);
ExprPtr make_coalesce(std::vector<ExprPtr> values, const Environment* environment, const Span& span);

/// `left <=> right`.
ExprPtr make_null_safe_equal(ExprPtr left, ExprPtr right, const Environment* environment, const Span& span);
ExprPtr make_between(const ExprPtr& value, const ExprPtr& low, ExprPtr high, const Environment* environment,
                     const Span& span);
/// The conditions of `CASE operands[0] WHEN operands[1] ... WHEN operands[2] ...`.
std::vector<ExprPtr> match_each(std::vector<ExprPtr> operands, const Environment* environment, const Span& span);
/// `operands[0] IN (operands[1], ...)`.
ExprPtr make_in(std::vector<ExprPtr> operands, const Environment* environment, const Span& span);

}  // namespace trotter::hive::binding
