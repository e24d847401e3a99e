#pragma once

#include <algorithm>
#include <type_traits>

#include "lang/syntax/combinators.hpp"

/// Builds either language's expressions, whose nodes have a kind, text, a span, operands and a height.
namespace trotter::combinators {

/// Binding and evaluation recurse on these trees.
inline constexpr size_t tallest_expression = 2000;

template <class Expr>
void add_operand(Expr& parent, std::type_identity_t<Expr>&& operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > tallest_expression) {
    throw Error{Diagnostic{.message = fmt::format("this expression chains more than {} operations", tallest_expression),
                           .span = operand.span,
                           .hint = "group its terms in parentheses"}};
  }
  parent.span = parent.span.file ? cover(parent.span, operand.span) : operand.span;
  parent.operands.push_back(std::move(operand));
}

/// Makes `expr` the first operand of a new node, which takes its place.
template <class Expr>
void push_down(Expr& expr, decltype(Expr::kind) kind, std::string_view text = {}) {
  Expr parent{.kind = kind, .text = std::string{text}};
  add_operand(parent, std::move(expr));
  expr = std::move(parent);
}

// The same as actions.

inline constexpr auto operand = [](auto& context) { add_operand(x3::_val(context), std::move(x3::_attr(context))); };

constexpr auto wrap(auto kind, std::string_view text = {}) {
  return [kind, text](auto& context) { push_down(x3::_val(context), kind, text); };
}

}  // namespace trotter::combinators
