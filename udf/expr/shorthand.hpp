#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "udf/expr/expr.hpp"

// The small expressions that every binder builds.

namespace trotter {

ExprPtr null_of(Type type);
bool is_null_constant(const ExprPtr& expr);
ExprPtr int_constant(int32_t value);
ExprPtr long_constant(int64_t value);
ExprPtr boolean_constant(bool value);
ExprPtr text_constant(std::string_view text, Kind kind = Kind::string);
std::vector<ExprPtr> column_values(const std::vector<Column>& columns);

ExprPtr is_null(ExprPtr value);
ExprPtr negation(ExprPtr condition);
/// These give balanced trees that test the conditions in order. They require at least one.
ExprPtr any_holds(std::span<const ExprPtr> conditions);
ExprPtr all_hold(std::span<const ExprPtr> conditions);

}  // namespace trotter
