#pragma once

#include <string_view>
#include <vector>

#include "udf/expr/expr.hpp"

// What HiveQL spells as syntax. Comparisons, NOT and IS NULL are the core operations of udf/core/operations.hpp.

/// Names in FunctionRegistry::hive(). The operators cast their own operands, and work out their result's type.
namespace trotter::hive::ops {

/// To `Call::target`. Binding throws Error if Hive has no such cast.
constexpr std::string_view cast = "hive:cast";

/// `+` and `-` also take dates, timestamps and intervals.
constexpr std::string_view add = "+";
constexpr std::string_view subtract = "-";
constexpr std::string_view multiply = "*";
constexpr std::string_view divide = "/";
constexpr std::string_view integer_divide = "div";
constexpr std::string_view remainder = "%";
constexpr std::string_view negative = "negative";
constexpr std::string_view positive = "positive";
constexpr std::string_view bit_and = "&";
constexpr std::string_view bit_or = "|";
constexpr std::string_view bit_xor = "^";
constexpr std::string_view bit_not = "~";
/// `a || b`.
constexpr std::string_view concat = "concat";
/// `array[position]` or `map[key]`.
constexpr std::string_view index = "index";
/// (text, constant unit): what `make_interval` says.
constexpr std::string_view interval = "hive:interval";

/// (value): the string that the console shows, which is `NULL` for a null.
constexpr std::string_view console_text = "hive:console_text";
/// (value): its JSON, which is `null` for a null.
constexpr std::string_view json_text = "hive:json_text";

}  // namespace trotter::hive::ops

namespace trotter::hive {

// Each throws Error at `span` if its arguments do not fit. `environment` is read only while binding, for the time
// zone and the like; without one the defaults hold. Write `hive::` before these names, as udf/expr has its own.

/// A call of a scalar function or an operator.
ExprPtr make_function(std::string_view name, std::vector<ExprPtr> args, const Environment* environment = nullptr,
                      const Span& span = {});

/// Collections are cast member by member. A null constant casts to anything.
ExprPtr make_cast(const ExprPtr& expr, Type target, const Environment* environment, const Span& span = {});

/// Casts all of `operands` so that the core comparisons, joins and IN give Hive's answers for them.
void cast_for_comparison(std::vector<ExprPtr>& operands, const Environment* environment, const Span& span = {});
/// Casts all of `branches` to their `common_type`. `what` names the construct, for an error.
void cast_to_common_type(std::vector<ExprPtr>& branches, std::string_view what, const Environment* environment,
                         const Span& span = {});

/// `comparison` is op::equal, op::less or another of the six. Only this gives Hive's order for all strings.
ExprPtr make_comparison(std::string_view comparison, ExprPtr left, ExprPtr right, const Environment* environment,
                        const Span& span = {});

/// `INTERVAL amount unit`, where the amount is text or an integer. `unit` is `year`, `month`, `day`, `hour`, `minute`,
/// `second`, `year to month` or `day to second`.
ExprPtr make_interval(ExprPtr amount, std::string_view unit, const Span& span = {});

/// A constant DECIMAL is shown without the zeros that end its fraction.
ExprPtr make_console_text(ExprPtr value);

}  // namespace trotter::hive
