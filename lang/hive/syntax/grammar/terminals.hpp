#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lang/hive/syntax/ast.hpp"
#include "lang/syntax/token.hpp"

/// The grammar's leaves. Each reader reads from `at` and moves it on, or gives nothing and leaves it.
namespace trotter::hive::grammar {

using Iterator = const Token*;

bool is_name(const Token& token);
/// Whether it is a name that does not start a clause, and so can be an alias with no AS.
bool is_bare_alias(Iterator at);
/// Whether it is a `(` that holds a query, rather than an expression or a join that starts with one.
bool opens_query(Iterator at);
/// Whether it is a `(` round a whole list of keys, as in `SORT BY (a, b DESC)`.
bool opens_keys(Iterator at);

std::optional<ast::Name> read_name(Iterator& at);
std::optional<ast::Name> read_bare_alias(Iterator& at);
std::optional<ast::TableName> read_table(Iterator& at);
/// Adjacent strings join.
std::optional<ast::Name> read_string(Iterator& at);
std::optional<std::string> read_text(Iterator& at);
/// Throws Error if it is too large.
std::optional<int64_t> read_count(Iterator& at);
/// Throws Error if a word is here and is not a type.
std::optional<Type> read_type(Iterator& at);

/// A number, string, boolean, date, timestamp or NULL; also CURRENT_DATE and CURRENT_TIMESTAMP with no parentheses.
std::optional<ast::Expr> read_constant(Iterator& at);
std::optional<ast::Expr> read_column(Iterator& at);
/// `*`, `table.*` or `database.table.*`
std::optional<ast::Expr> read_star(Iterator& at);
/// A name, perhaps with its database, that `(` follows.
std::optional<std::string> read_function_name(Iterator& at);
/// What follows the amount of an interval.
std::optional<std::string> read_interval_unit(Iterator& at);
std::optional<std::string> read_comparison(Iterator& at);
/// The constant after `=` in a partition's specification.
std::optional<ast::Name> read_partition_value(Iterator& at);

}  // namespace trotter::hive::grammar
