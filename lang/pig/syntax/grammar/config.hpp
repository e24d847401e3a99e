#pragma once

#include "lang/pig/syntax/grammar/terminals.hpp"
#include "lang/pig/syntax/slips.hpp"
#include "lang/syntax/combinators.hpp"

/// What the parts of the grammar share.
namespace trotter::pig::grammar {

using namespace combinators;

inline constexpr Terminal name{read_name, "a name"};
inline constexpr Terminal alias{read_alias, phrase::alias};
inline constexpr Terminal string{read_string, phrase::string};
inline constexpr Terminal backticks{read_backticks, "a command in backticks"};
inline constexpr Terminal count{read_count, "a whole number"};
inline constexpr Terminal column{read_column, phrase::field};

// The rules that one part uses and another defines.

/// Arithmetic and anything tighter.
inline constexpr x3::rule<struct ExpressionId, ast::Expr> expression{"expression"};
inline constexpr x3::rule<struct ConditionId, ast::Expr> condition{"condition"};
/// An expression, `*` or a range of fields.
inline constexpr x3::rule<struct ArgumentId, ast::Expr> argument{"argument"};
/// A field, `*` or a range of fields.
inline constexpr x3::rule<struct ColumnsId, ast::Expr> columns{"columns"};
/// A field or a projection of one.
inline constexpr x3::rule<struct BagId, ast::Expr> bag_reference{"bag"};
inline constexpr x3::rule<struct FunctionSpecId, ast::FunctionSpec> function_spec{"function"};
inline constexpr x3::rule<struct SortKeysId, std::vector<ast::SortKey>> sort_keys{"keys"};
inline constexpr x3::rule<struct ForeachId, ast::Foreach> foreach_operator{"FOREACH"};
inline constexpr x3::rule<struct InputId, ast::Input> input{"input"};
inline constexpr x3::rule<struct OperatorId, ast::Operator> relational_operator{"operator"};
inline constexpr x3::rule<struct CommandId, ast::Statement> command{"command"};

BOOST_SPIRIT_DECLARE(decltype(expression), decltype(condition), decltype(argument), decltype(columns),
                     decltype(bag_reference), decltype(function_spec), decltype(sort_keys), decltype(foreach_operator),
                     decltype(input), decltype(relational_operator), decltype(command))

}  // namespace trotter::pig::grammar
