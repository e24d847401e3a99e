#include <algorithm>

#include "lang/pig/syntax/grammar/config.hpp"
#include "lang/syntax/expression_tree.hpp"

namespace trotter::pig::grammar {
namespace {

using ast::Expr;
using enum ast::ExprKind;

bool is_literal(const Expr& expr, bool allow_sign) {
  if (expr.kind == tuple || expr.kind == bag || expr.kind == map || (expr.kind == negate && allow_sign)) {
    return std::ranges::all_of(expr.operands, [&](const Expr& operand) { return is_literal(operand, allow_sign); });
  }
  return expr.kind == constant || expr.kind == null || expr.kind == map_literal;
}

constexpr auto start(ast::ExprKind kind) {
  return set(&Expr::kind, kind);
}

constexpr auto wrap_comparison = [](auto& context) { push_down(x3::_val(context), comparison, x3::_attr(context)); };
constexpr auto take_name = [](auto& context) { x3::_val(context).text = x3::_attr(context).text; };
constexpr auto add_open_end = [](auto& context) {
  add_operand(x3::_val(context), {.kind = open_end, .span = x3::_where(context).begin()[-1].span});
};

/// Pig reads a literal in parentheses as a tuple.
constexpr auto close_group = [](auto& context) {
  if (is_literal(x3::_val(context), false)) {
    push_down(x3::_val(context), tuple);
  }
};

constexpr auto literal_operand = [](auto& context) {
  if (!is_literal(x3::_attr(context), true)) {
    throw Error{Diagnostic{.message = "a map written with '#' holds only constants",
                           .span = x3::_attr(context).span,
                           .hint = "write ['key', value] for a value that is computed"}};
  }
  operand(context);
};

std::optional<Expr> read_key(Iterator& at) {
  return at->kind == TokenKind::string || at->key == "NULL" ? read_constant(at) : std::nullopt;
}

constexpr Terminal scalar{read_constant, "a constant"};
constexpr Terminal member{read_member, phrase::field};
constexpr Terminal key{read_key, "a key in single quotes"};
constexpr Terminal cast_type{read_cast, "a cast"};
constexpr Terminal function_name{read_function_name, "a function"};
constexpr Terminal comparison_symbol{read_comparison, "==", false};

bool starts_range(Iterator at) {
  return at->key == ".." || (at->kind != TokenKind::end && at[1].key == "..");
}

constexpr Ahead range_ahead{starts_range};
constexpr Ahead many_ahead{[](Iterator at) { return at->key == "*" || starts_range(at); }};
constexpr Ahead entry_ahead{[](Iterator at) { return at->kind == TokenKind::string && at[1].key == "#"; }};

}  // namespace

constexpr x3::rule<struct ConjunctionId, Expr> conjunction{"conjunction"};
constexpr x3::rule<struct NegationId, Expr> negation{"negation"};
constexpr x3::rule<struct TestId, Expr> test{"test"};
constexpr x3::rule<struct ProductId, Expr> product{"product"};
constexpr x3::rule<struct UnaryId, Expr> unary{"unary"};
constexpr x3::rule<struct PrimaryId, Expr> primary{"primary"};
constexpr x3::rule<struct CallId, Expr> function_call{"call"};
constexpr x3::rule<struct CaseId, Expr> case_expression{"CASE"};
constexpr x3::rule<struct ParenthesesId, Expr> parentheses{"parentheses"};
constexpr x3::rule<struct CollectionId, Expr> collection{"collection"};

BOOST_SPIRIT_DECLARE(decltype(conjunction), decltype(negation), decltype(test), decltype(product), decltype(unary),
                     decltype(primary), decltype(function_call), decltype(case_expression), decltype(parentheses),
                     decltype(collection))

// clang-format off
constexpr auto arguments = argument[operand] % ","_t;

constexpr auto condition_def =
    conjunction[become] >> -("OR"_quiet[wrap(logical_or)] > conjunction[operand] % "OR"_quiet);

constexpr auto conjunction_def =
    negation[become] >> -("AND"_quiet[wrap(logical_and)] > negation[operand] % "AND"_quiet);

constexpr auto negation_def = spanned("NOT"_quiet[start(logical_not)] > test[operand]) | test[become];

constexpr auto test_def = spanned(
    expression[become]
    >> -( (comparison_symbol[wrap_comparison] > expression[operand])
        | ("MATCHES"_quiet[wrap(matches)] > expression[operand])
        | ("IS"_quiet[wrap(is_null)] > -"NOT"_t[wrap(logical_not)] > "NULL"_t)
        | ("IN"_quiet[wrap(in)] > "("_t > expression[operand] % ","_t > ")"_t)));

constexpr auto expression_def =
    product[become] >> *(("+"_quiet[wrap(arithmetic, "+")] | "-"_quiet[wrap(arithmetic, "-")]) > product[operand]);

constexpr auto product_def =
    unary[become]
    >> *(( "*"_quiet[wrap(arithmetic, "*")]
         | "/"_quiet[wrap(arithmetic, "/")]
         | "%"_quiet[wrap(arithmetic, "%")]) > unary[operand]);

constexpr auto projection =
    "."_quiet[wrap(project)] > (member[operand] | ("("_t > member[operand] % ","_t > ")"_t));

constexpr auto unary_def = bounded(spanned(called(phrase::expression,
      scalar[become]
    | ("-"_t[start(negate)] > unary[operand])
    | (cast_type[to(&Expr::type)][start(cast)] > unary[operand])
    | (primary[become] >> *(projection | ("#"_quiet[wrap(lookup)] > key[operand]))))));

constexpr auto primary_def = spanned(
    case_expression[become] | function_call[become] | column[become] | parentheses[become] | collection[become]);

constexpr auto function_call_def =
    ( ("INVOKE"_t > ("&"_t[start(invoke)] | ("("_t[start(invoke_on)] > argument[operand] > ")"_t))
                  > function_name[take_name])
    | function_name[take_name][start(call)])
    > "("_t > -arguments > ")"_t;

constexpr auto case_expression_def =
    "CASE"_t
    > ( +("WHEN"_t[start(case_when)] > condition[operand] > "THEN"_t > expression[operand])
      | (expression[operand] > +("WHEN"_t[start(case_value)] > expression[operand] > "THEN"_t > expression[operand])))
    > -("ELSE"_t > expression[operand])
    > "END"_t;

// What follows the first item settles what the parentheses mean, so nothing is read twice.
constexpr auto parentheses_def =
    "("_t[start(tuple)]
    > ( ")"_quiet
      | (many_ahead > arguments > ")"_t)
      | (condition[become] > ( (","_t[wrap(tuple)] > arguments > ")"_t)
                             | ("?"_quiet[wrap(conditional)] > expression[operand] > ":"_t > expression[operand] > ")"_t)
                             | ")"_t[close_group])));

constexpr auto collection_def =
      ("{"_t[start(bag)] > -arguments > "}"_t)
    | ("["_t[start(map_literal)]
       > ( "]"_t
         | (entry_ahead > (key[operand] > "#"_t > unary[literal_operand]) % ","_t > "]"_t)
         | (x3::eps[start(map)] > arguments > "]"_t)));

constexpr auto argument_def = (many_ahead > columns[become]) | expression[become];

constexpr auto columns_def = spanned(
      "*"_quiet[start(star)]
    | (".."_quiet[start(range)][add_open_end] > column[operand])
    | (range_ahead >> column[operand] >> ".."_t[start(range)] >> (column[operand] | x3::eps[add_open_end]))
    | column[become]);

constexpr auto bag_reference_def = spanned(column[become] >> -projection);
// clang-format on

BOOST_SPIRIT_DEFINE(condition, conjunction, negation, test, expression, product, unary, primary, function_call,
                    case_expression, parentheses, collection, argument, columns, bag_reference)

BOOST_SPIRIT_INSTANTIATE(decltype(condition), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(expression), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(argument), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(columns), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(bag_reference), Iterator, Context)

}  // namespace trotter::pig::grammar
