#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "lang/pig/syntax/ast.hpp"
#include "lang/pig/syntax/lexer.hpp"

/// The grammar's leaves. Each reads from `at` and moves it on, or gives nothing and leaves it.
namespace trotter::pig::grammar {

using Iterator = const Token*;

std::optional<ast::Name> read_name(Iterator& at);
std::optional<ast::Name> read_alias(Iterator& at);
/// A name that `=` follows.
std::optional<ast::Name> read_target(Iterator& at);
std::optional<ast::Name> read_string(Iterator& at);
/// A string that may span lines.
std::optional<std::string> read_any_string(Iterator& at);
std::optional<ast::Name> read_backticks(Iterator& at);
std::optional<size_t> read_count(Iterator& at);
/// Words joined by `.` or `$`.
std::optional<ast::Name> read_class_name(Iterator& at);
/// The same, where `(` follows.
std::optional<ast::Name> read_function_name(Iterator& at);

/// A number, string, boolean or null.
std::optional<ast::Expr> read_constant(Iterator& at);
/// A field's name or position.
std::optional<ast::Expr> read_column(Iterator& at);
/// The same after a dot, where it cannot be an alias.
std::optional<ast::Expr> read_member(Iterator& at);
/// Gives the symbol, also for a word such as `eq`.
std::optional<std::string> read_comparison(Iterator& at);

/// What follows AS. Throws Error if it is not a schema.
std::optional<ast::Schema> read_schema(Iterator& at);
/// A type in parentheses. Throws Error if one starts here and is malformed.
std::optional<Type> read_cast(Iterator& at);

}  // namespace trotter::pig::grammar
