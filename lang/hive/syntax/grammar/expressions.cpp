#include <algorithm>

#include "lang/hive/syntax/grammar/config.hpp"
#include "lang/syntax/expression_tree.hpp"

namespace trotter::hive::grammar {
namespace {

using ast::Expr;
using enum ast::ExprKind;

bool has_like(const Expr& expr) {
  return expr.kind == like || std::ranges::any_of(expr.operands, has_like);
}

/// `test` is a LIKE with a subject and several patterns.
void spread_patterns(Expr& test, ast::ExprKind joiner) {
  // The subject is copied for each pattern, so nesting these would grow without bound.
  if (has_like(test.operands[0])) {
    fail_at(test.span, "the subject of LIKE ANY or LIKE ALL cannot hold another LIKE");
  }
  Expr joined{.kind = joiner};
  for (Expr& pattern : std::span{test.operands}.subspan(1)) {
    Expr one = test.operands[0];
    push_down(one, like, "like");
    add_operand(one, std::move(pattern));
    add_operand(joined, std::move(one));
  }
  test = std::move(joined.operands.size() == 1 ? joined.operands[0] : joined);
}

constexpr auto start(ast::ExprKind kind) {
  return set(&Expr::kind, kind);
}
constexpr auto named(const char* function) {
  return set(&Expr::text, function);
}
constexpr auto spread(ast::ExprKind joiner) {
  return [joiner](auto& context) { spread_patterns(x3::_val(context), joiner); };
}

constexpr auto wrap_comparison = [](auto& context) { push_down(x3::_val(context), comparison, x3::_attr(context)); };
constexpr auto wrap_binary = [](auto& context) {
  const Token& symbol = last_token(context);
  push_down(x3::_val(context), binary, is_word(symbol) ? symbol.text : symbol.key);
};
constexpr auto wrap_member = [](auto& context) {
  push_down(x3::_val(context), member, x3::_attr(context).text);
  x3::_val(context).quoted = x3::_attr(context).quoted;
  x3::_val(context).span = cover(x3::_val(context).span, x3::_attr(context).span);
};
constexpr auto wrap_truth = [](auto& context) { push_down(x3::_val(context), is_truth, last_token(context).text); };
constexpr auto take_sign = [](auto& context) { x3::_val(context).text = last_token(context).key; };
constexpr auto negate = wrap(logical_not);
constexpr auto take_window = [](auto& context) {
  x3::_val(context).window = std::make_shared<const ast::Window>(std::move(x3::_attr(context)));
};
constexpr auto add_suffix = [](auto& context) { x3::_val(context).text += '_' + x3::_attr(context).text; };
constexpr auto subject_first = [](auto& context) { std::ranges::reverse(x3::_val(context).operands); };

/// The function that gives this part of a date.
std::optional<std::string> read_date_part(Iterator& at) {
  if (is_any_of(*at, {"YEAR", "QUARTER", "MONTH", "DAY", "DAYOFWEEK", "HOUR", "MINUTE", "SECOND"})) {
    return at++->text;
  }
  return at->key == "WEEK" ? (++at, std::optional<std::string>{"weekofyear"}) : std::nullopt;
}

/// In `day + 30 DAYS` the word INTERVAL is left out. Elsewhere, `30 days` is a number with an alias.
bool starts_short_interval(Iterator at) {
  Iterator unit = at + 1;
  return (at->kind == TokenKind::number || at->kind == TokenKind::string) && is_any_of(at[-1], {"+", "-"}) &&
         read_interval_unit(unit);
}

bool starts_interval(Iterator at) {
  const Iterator amount = at + 1;
  if (at->key != "INTERVAL") {
    return false;
  }
  // A column can be called `interval`, as in `interval - 1`.
  if (Iterator unit = amount + 2; amount->key == "-") {
    return amount[1].kind == TokenKind::number && read_interval_unit(unit);
  }
  return amount->kind == TokenKind::number || amount->kind == TokenKind::string || amount->key == "(";
}

constexpr Terminal constant{read_constant, "a constant"};
constexpr Terminal column_name{read_column, phrase::name};
constexpr Terminal every_column{read_star, "*", false};
constexpr Terminal function_name{read_function_name, "a function"};
constexpr Terminal interval_unit{read_interval_unit, "YEAR, MONTH, DAY, HOUR, MINUTE or SECOND"};
constexpr Terminal date_part{read_date_part, "a part of a date, such as YEAR"};

constexpr Ahead short_interval_ahead{starts_short_interval};
constexpr Ahead interval_ahead{starts_interval};
constexpr Ahead extract_ahead{
    [](Iterator at) { return at->key == "EXTRACT" && at[1].key == "(" && is_name(at[2]) && at[3].key == "FROM"; }};
constexpr Ahead trim_ahead{[](Iterator at) {
  return at->key == "TRIM" && at[1].key == "(" && is_any_of(at[2], {"BOTH", "LEADING", "TRAILING"}) &&
         at[3].kind != TokenKind::symbol;
}};
constexpr Ahead quantifier_ahead{
    [](Iterator at) { return read_comparison(at) && is_any_of(*at, {"ANY", "SOME", "ALL"}) && opens_query(at + 1); }};

/// Goes on with `subject` only in a call of one of these functions.
constexpr auto within(std::string_view function, std::string_view synonym, const auto& subject) {
  return Wrapped{subject, [function, synonym](const auto& parse, Iterator, State&, const Expr& value) {
                   return (value.text == function || value.text == synonym) && parse();
                 }};
}

}  // namespace

constexpr x3::rule<struct ConjunctionId, Expr> conjunction{"conjunction"};
constexpr x3::rule<struct NegationId, Expr> negation{"negation"};
constexpr x3::rule<struct TestId, Expr> test{"test"};
constexpr x3::rule<struct ComparandId, Expr> comparand{"comparand"};
constexpr x3::rule<struct BitAndId, Expr> bit_and{"&"};
constexpr x3::rule<struct ConcatenationId, Expr> concatenation{"||"};
constexpr x3::rule<struct SumId, Expr> sum{"sum"};
constexpr x3::rule<struct ProductId, Expr> product{"product"};
constexpr x3::rule<struct BitXorId, Expr> bit_xor{"^"};
constexpr x3::rule<struct FactorId, Expr> factor{"factor"};
constexpr x3::rule<struct PrimaryId, Expr> primary{"primary"};
constexpr x3::rule<struct SpecialFormId, Expr> special_form{"special form"};

BOOST_SPIRIT_DECLARE(decltype(conjunction), decltype(negation), decltype(test), decltype(comparand), decltype(bit_and),
                     decltype(concatenation), decltype(sum), decltype(product), decltype(bit_xor), decltype(factor),
                     decltype(primary), decltype(special_form))

// clang-format off
constexpr auto expression_def =
    conjunction[become] >> -("OR"_quiet[wrap(logical_or)] > conjunction[operand] % "OR"_quiet);

constexpr auto conjunction_def =
    negation[become] >> -("AND"_quiet[wrap(logical_and)] > negation[operand] % "AND"_quiet);

constexpr auto negation_def = spanned("NOT"_quiet[start(logical_not)] > bounded(negation[operand])) | test[become];

constexpr auto list = "("_t > expression[operand] % ","_t > ")"_t;
constexpr auto in_query = subquery[to(&Expr::query)][start(in_subquery)];

// What NOT can come before.
constexpr auto predicate =
      ("IN"_quiet[wrap(in)] > ((query_ahead > in_query) | list))
    | ("BETWEEN"_quiet[wrap(between)] > comparand[operand] > "AND"_t > comparand[operand])
    | ("LIKE"_quiet[wrap(like, "like")]
       > ( (&"ANY ("_quiet > "ANY"_t > list > x3::eps[spread(logical_or)])
         | ("ALL"_quiet > list > x3::eps[spread(logical_and)])
         | comparand[operand]))
    | (("RLIKE"_quiet | "REGEXP"_quiet)[wrap(like, "rlike")] > comparand[operand]);

constexpr auto is_what =
      ("NULL"_t | "UNKNOWN"_quiet)[wrap(is_null)]
    | ("TRUE"_t | "FALSE"_t)[wrap_truth]
    | ("DISTINCT FROM"_t[wrap(comparison, "<=>")] > comparand[operand][negate]);

constexpr auto quantified =
      (("= ANY"_quiet | "= SOME"_quiet)[wrap(in)] > in_query)
    | ("<> ALL"_quiet[wrap(in)] > in_query[negate]);

constexpr auto test_def = spanned(
    comparand[become]
    >> *( (quantifier_ahead
           > (quantified | comparison_symbol[refuse("this comparison with ANY or ALL", "compare with min() or max()")]))
        | (comparison_symbol[wrap_comparison] > comparand[operand])
        | predicate
        | ("NOT"_quiet > called("IN, BETWEEN, LIKE or RLIKE", predicate) > x3::eps[negate])
        | ("IS"_quiet > ( ("NOT DISTINCT FROM"_quiet[wrap(comparison, "<=>")] > comparand[operand])
                        | ("NOT"_t > is_what > x3::eps[negate])
                        | is_what))));

// Hive takes `a = b IS NULL` for `a = (b IS NULL)`.
constexpr auto comparand_def = spanned(
    bit_and[become] >> *("|"_quiet[wrap_binary] > bit_and[operand])
    >> -("IS NULL"_quiet[wrap(is_null)] | "IS NOT NULL"_quiet[wrap(is_null)][negate]));

constexpr auto bit_and_def = concatenation[become] >> *("&"_quiet[wrap_binary] > concatenation[operand]);
constexpr auto concatenation_def = sum[become] >> *("||"_quiet[wrap_binary] > sum[operand]);
constexpr auto sum_def = product[become] >> *(("+"_quiet | "-"_quiet)[wrap_binary] > product[operand]);
constexpr auto product_def =
    bit_xor[become] >> *(("*"_quiet | "/"_quiet | "%"_quiet | "DIV"_quiet)[wrap_binary] > bit_xor[operand]);
constexpr auto bit_xor_def = factor[become] >> *("^"_quiet[wrap_binary] > factor[operand]);

constexpr auto factor_def = bounded(spanned(called(phrase::expression,
      (("-"_t | "+"_t | "~"_t)[start(unary)][take_sign] > factor[operand])
    | (primary[become] >> *( ("."_quiet > column_name[wrap_member])
                           | ("["_quiet[wrap(ast::ExprKind::index)] > expression[operand] > "]"_t))))));

constexpr auto primary_def = spanned(
      (short_interval_ahead > constant[operand][start(interval)] > interval_unit[to(&Expr::text)])
    | constant[become]
    | special_form[become]
    | function_call[become]
    | column_name[become]
    | (query_ahead > subquery[to(&Expr::query)][start(scalar_subquery)])
    | ("("_t > expression[become] > -(","_t[wrap(call, "struct")] > expression[operand] % ","_t) > ")"_t));

constexpr auto branch = expression[operand] > "THEN"_t > expression[operand];

constexpr auto special_form_def =
      ("CASE"_t
       > (+("WHEN"_t[start(case_when)] > branch) | (expression[operand] > +("WHEN"_t[start(case_value)] > branch)))
       > -("ELSE"_t > expression[operand]) > "END"_t)
    | ("CAST ("_t[start(cast)] > expression[operand] > "AS"_t > type[to(&Expr::type)] > ")"_t)
    | ("EXISTS"_t[start(exists)] > subquery[to(&Expr::query)])
    | (interval_ahead > "INTERVAL"_t[start(interval)] > factor[operand] > interval_unit[to(&Expr::text)])
    | (extract_ahead > "EXTRACT ("_t[start(call)] > date_part[to(&Expr::text)] > "FROM"_t > expression[operand] > ")"_t)
    | (trim_ahead > "TRIM ("_t[start(call)]
       > ("BOTH"_t[named("trim")] | "LEADING"_t[named("ltrim")] | "TRAILING"_t[named("rtrim")])
       > -expression[operand] > "FROM"_t > expression[operand][subject_first] > ")"_t);

constexpr auto null_treatment = -("IGNORE NULLS"_quiet[set(&Expr::ignore_nulls, true)] | "RESPECT NULLS"_quiet);

constexpr auto function_call_def = spanned(
    function_name[to(&Expr::text)][start(call)] > "("_t
    > -("DISTINCT"_quiet[set(&Expr::distinct, true)] | "ALL"_quiet)
    > (&")"_quiet | argument[operand] % ","_t)
    > -( within("floor", "floor", "TO"_t > name[add_suffix])
       | within("substring", "substr", "FROM"_quiet > expression[operand] > -("FOR"_t > expression[operand])))
    > null_treatment > ")"_t > null_treatment
    > -("OVER"_quiet > window[take_window]));

constexpr auto argument_def = every_column[become] | expression[become];
// clang-format on

BOOST_SPIRIT_DEFINE(expression, conjunction, negation, test, comparand, bit_and, concatenation, sum, product, bit_xor,
                    factor, primary, special_form, function_call, argument)

BOOST_SPIRIT_INSTANTIATE(decltype(expression), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(argument), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(function_call), Iterator, Context)

}  // namespace trotter::hive::grammar
