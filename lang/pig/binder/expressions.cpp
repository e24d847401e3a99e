// Constants and operators.

#include <algorithm>
#include <array>
#include <utility>

#include "lang/pig/binder/scope.hpp"
#include "lang/pig/binder/typing.hpp"
#include "runtime/text/number_text.hpp"
#include "udf/core/operations.hpp"
#include "udf/expr/choices.hpp"

namespace trotter::pig::binding {
namespace {

using Syntax = ast::ExprKind;

std::string_view operation_for(std::string_view symbol) {
  using Entry = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Entry, 11> operations{{{"+", op::add},
                                                     {"-", op::subtract},
                                                     {"*", op::multiply},
                                                     {"/", op::divide},
                                                     {"%", op::modulo},
                                                     {"==", op::equal},
                                                     {"!=", op::not_equal},
                                                     {"<", op::less},
                                                     {"<=", op::less_equal},
                                                     {">", op::greater},
                                                     {">=", op::greater_equal}}};
  return std::ranges::find(operations, symbol, &Entry::first)->second;
}

template <class T>
ExprPtr number(const ast::Expr& literal, const std::string& text) {
  const std::optional<T> value = parse_java<T>(text);
  if (!value) {
    throw Error{Diagnostic{fmt::format("{} is out of range for the type {}", text, spell(literal.type)), literal.span,
                           fmt::format("write it as {}{}", text, literal.type == Kind::int32 ? "L" : "BI")}};
  }
  return make_constant(Value::of(literal.type, *value));
}

/// The sign is read with the digits, as the least integer has no positive twin.
ExprPtr constant(const ast::Expr& literal, const std::string& sign = {}) {
  const std::string text = sign + literal.text;
  switch (literal.type.kind()) {
    case Kind::boolean: return boolean_constant(text == "true");
    case Kind::int32: return number<int32_t>(literal, text);
    case Kind::int64: return number<int64_t>(literal, text);
    case Kind::float32: return number<float>(literal, text);
    case Kind::float64: return number<double>(literal, text);
    default: return make_cast(text_constant(text), literal.type, literal.span);
  }
}

ExprPtr map_constant(const Scope& scope, const ast::Expr& literal) {
  const Type type = Type::map(Kind::dynamic);
  if (literal.operands.empty()) {
    return make_cast(text_constant("[]", Kind::bytes), type);
  }
  std::vector<Term> entries = scope.bind_list(literal.operands);
  for (size_t i = 1; i < entries.size(); i += 2) {
    entries[i].expr = make_cast(entries[i].expr, Kind::dynamic);
  }
  return make_cast(call_builtin(scope.script(), "TOMAP", entries, literal.span).expr, type);
}

[[noreturn]] void fail_operands(std::string_view symbol, Type left, Type right, const Span& span) {
  Diagnostic diagnostic{fmt::format("'{}' does not work on {} and {}", symbol, spell(left), spell(right)), span};
  if (left == Kind::list || right == Kind::list) {
    diagnostic.hint = "a bag's field is still a bag: do this before the GROUP, or in a nested FOREACH or FILTER";
  } else if ((left == Kind::string && right.is_number()) || (left.is_number() && right == Kind::string)) {
    diagnostic.hint = "cast one side to the type of the other";
  }
  throw Error{std::move(diagnostic)};
}

/// Casts both operands to `type`.
ExprPtr apply(const Scope& scope, std::string_view operation, const ExprPtr& left, const ExprPtr& right, Type type,
              const Span& span) {
  const Script& script = scope.script();
  return make_op(operation, {script.cast(left, type, span), script.cast(right, type, span)}, {}, span);
}

ExprPtr arithmetic(const Scope& scope, const ast::Expr& expr) {
  const ExprPtr left = scope.bind(expr.operands[0]).expr;
  const ExprPtr right = scope.bind(expr.operands[1]).expr;
  std::optional<Type> type = common_type(left->type, right->type);
  if (type && type->is_untyped()) {
    type = Kind::float64;
  }
  const bool whole = type == Kind::int32 || type == Kind::int64 || type == Kind::big_integer;
  if (!type || !type->is_number() || (expr.text == "%" && !whole)) {
    fail_operands(expr.text, left->type, right->type, expr.span);
  }
  return apply(scope, operation_for(expr.text), left, right, *type, expr.span);
}

ExprPtr negate(const Scope& scope, const ast::Expr& expr) {
  const ast::Expr& operand = expr.operands[0];
  if (operand.kind == Syntax::constant && operand.type.is_number()) {
    return constant(operand, "-");
  }
  const ExprPtr value = scope.bind(operand).expr;
  if (!value->type.is_number() && !value->type.is_untyped()) {
    fail_at(expr.span, "'-' does not work on {}", spell(value->type));
  }
  return make_op(op::negate, {value->type.is_untyped() ? make_cast(value, Kind::float64) : value}, {}, expr.span);
}

ExprPtr compare(const Scope& scope, std::string_view symbol, const ExprPtr& left, const ExprPtr& right,
                const Span& span) {
  const std::optional<Type> type = common_type(left->type, right->type);
  const bool is_equality = symbol == "==" || symbol == "!=";
  if (!type || type == Kind::list || (!is_equality && (type->is_nested() || type == Kind::boolean))) {
    fail_operands(symbol, left->type, right->type, span);
  }
  return apply(scope, operation_for(symbol), left, right, *type, span);
}

ExprPtr matches(const Scope& scope, const ast::Expr& expr) {
  const ExprPtr text = scope.bind(expr.operands[0]).expr;
  const ExprPtr pattern = scope.bind(expr.operands[1]).expr;
  if (common_type(text->type, Kind::string) != Kind::string ||
      common_type(pattern->type, Kind::string) != Kind::string) {
    fail_operands("MATCHES", text->type, pattern->type, expr.span);
  }
  return apply(scope, op::matches, text, pattern, Kind::string, expr.span);
}

ExprPtr is_among(const Scope& scope, const ast::Expr& expr) {
  const ExprPtr subject = scope.bind(expr.operands[0]).expr;
  std::vector<ExprPtr> tests;
  for (const ast::Expr& candidate : std::span{expr.operands}.subspan(1)) {
    tests.push_back(compare(scope, "==", subject, scope.bind(candidate).expr, candidate.span));
  }
  return any_holds(tests);
}

ExprPtr connective(const Scope& scope, const ast::Expr& expr) {
  std::vector<ExprPtr> conditions;
  for (const ast::Expr& operand : expr.operands) {
    conditions.push_back(scope.condition(operand));
  }
  return expr.kind == Syntax::logical_and ? all_hold(conditions) : any_holds(conditions);
}

/// A test and its value.
using Branch = std::pair<ExprPtr, ExprPtr>;

/// `branches` come last first, and have the type of `otherwise`. A test that is null makes the result null.
ExprPtr choose_among(std::span<const Branch> branches, ExprPtr otherwise) {
  if (branches.size() <= longest_chain) {
    for (const auto& [test, value] : branches) {
      otherwise = make_choose(test, value, otherwise);
    }
    return otherwise;
  }
  std::vector<ExprPtr> decides;
  std::vector<ExprPtr> results;
  for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
    decides.push_back(make_or(branch->first, is_null(branch->first)));
    results.push_back(make_choose(branch->first, branch->second, null_of(otherwise->type)));
  }
  results.push_back(std::move(otherwise));
  return first_true(decides, results);
}

/// `?:` and both forms of CASE. The result has the name of the first branch.
Term choice(const Scope& scope, const ast::Expr& expr) {
  std::span<const ast::Expr> rest = expr.operands;
  ExprPtr subject;
  if (expr.kind == Syntax::case_value) {
    subject = scope.bind(rest[0]).expr;
    rest = rest.subspan(1);
  }
  std::vector<std::pair<ExprPtr, Term>> branches;
  for (; rest.size() >= 2; rest = rest.subspan(2)) {
    ExprPtr test =
        subject ? compare(scope, "==", subject, scope.bind(rest[0]).expr, rest[0].span) : scope.condition(rest[0]);
    branches.emplace_back(std::move(test), scope.bind(rest[1]));
  }

  ExprPtr result = rest.empty() ? null_of(Kind::bytes) : scope.bind(rest[0]).expr;
  // The branches that go before `result` and leave its type as it is.
  std::vector<Branch> run;
  for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
    const ExprPtr& value = branch->second.expr;
    const bool extends_run = !run.empty() && !result->type.is_nested() && branch->first->deterministic &&
                             run[0].first->deterministic && branch_type(value, result) == result->type;
    if (!extends_run) {
      result = choose_among(std::exchange(run, {}), result);
    }
    const std::optional<Type> type = branch_type(value, result);
    if (!type) {
      fail_at(expr.span, "one branch is of type {} and another of type {}", spell(value->type), spell(result->type));
    }
    Script& script = scope.script();
    run.emplace_back(branch->first, script.fit(value, *type, expr.span));
    result = script.fit(result, *type, expr.span);
  }
  return {branches[0].second.name, choose_among(run, result)};
}

Term cast(const Scope& scope, const ast::Expr& expr) {
  const Term value = scope.bind(expr.operands[0]);
  if (expr.type.is_untyped() && !value.type().is_untyped()) {
    fail_at(expr.span, "cannot cast {} to bytearray", spell(value.type()));
  }
  return {value.name, scope.script().cast(value.expr, cast_type(expr.type, value.type()), expr.span)};
}

ExprPtr look_up(const Scope& scope, const ast::Expr& expr) {
  ExprPtr map = scope.bind(expr.operands[0]).expr;
  if (map->type.is_untyped()) {
    map = make_cast(map, Type::map(map->type), expr.span);
  }
  if (map->type != Kind::map) {
    fail_at(expr.span, "'#' needs a map, but this is of type {}", spell(map->type));
  }
  return make_op(op::map_get, {map, make_cast(scope.bind(expr.operands[1]).expr, Kind::string)}, {}, expr.span);
}

Term bind_expression(const Scope& scope, const ast::Expr& expr) {
  const auto operand = [&](size_t i) { return scope.bind(expr.operands[i]).expr; };
  switch (expr.kind) {
    case Syntax::null: return {.expr = null_of(Kind::bytes)};
    case Syntax::constant: return {.expr = constant(expr)};
    case Syntax::map_literal: return {.expr = map_constant(scope, expr)};
    case Syntax::field:
    case Syntax::position: return scope.field(expr);
    case Syntax::star:
    case Syntax::range: return {.expr = Row{scope.bind_list({&expr, 1})}.tuple()};
    case Syntax::tuple: return {.expr = Row{scope.bind_list(expr.operands)}.tuple()};
    case Syntax::project: return scope.project(expr);
    case Syntax::lookup: return {.expr = look_up(scope, expr)};
    case Syntax::call:
    case Syntax::bag:
    case Syntax::map: return bind_call(scope, expr);
    case Syntax::invoke:
    case Syntax::invoke_on:
      throw Error{Diagnostic{fmt::format("INVOKE calls the Java method '{}', and trotter runs no Java", expr.text),
                             expr.span, "InvokeForString and its kin know the common static methods"}};
    case Syntax::cast: return cast(scope, expr);
    case Syntax::negate: return {.expr = negate(scope, expr)};
    case Syntax::arithmetic: return {.expr = arithmetic(scope, expr)};
    case Syntax::comparison: {
      const ExprPtr left = operand(0);
      return {.expr = compare(scope, expr.text, left, operand(1), expr.span)};
    }
    case Syntax::matches: return {.expr = matches(scope, expr)};
    case Syntax::is_null: return {.expr = is_null(operand(0))};
    case Syntax::in: return {.expr = is_among(scope, expr)};
    case Syntax::logical_not: return {.expr = negation(scope.condition(expr.operands[0]))};
    case Syntax::logical_and:
    case Syntax::logical_or: return {.expr = connective(scope, expr)};
    case Syntax::conditional:
    case Syntax::case_when:
    case Syntax::case_value: return choice(scope, expr);
    case Syntax::open_end: break;
  }
  internal_error("the end of a range is not an expression");
}

}  // namespace

Term Scope::bind(const ast::Expr& expr) const {
  return located(expr.span, [&] { return bind_expression(*this, expr); });
}

ExprPtr Scope::condition(const ast::Expr& expr) const {
  const ExprPtr value = bind(expr).expr;
  if (value->type != Kind::boolean && value->type != Kind::dynamic && !is_null_constant(value)) {
    fail_at(expr.span, "a condition must be a boolean, but this is of type {}", spell(value->type));
  }
  return make_cast(value, Kind::boolean, expr.span);
}

ExprPtr Scope::row_count(const ast::Expr& expr) const {
  const ExprPtr value = bind(expr).expr;
  if (common_type(value->type, Kind::int64) != Kind::int64) {
    fail_at(expr.span, "LIMIT needs an int or a long, but this is of type {}", spell(value->type));
  }
  ExprPtr count = make_cast(value, Kind::int64, expr.span);
  if (count->kind == ExprKind::constant && (count->value.is_null() || count->value.as<int64_t>() < 0)) {
    fail_at(expr.span, "LIMIT needs a count of 0 or more");
  }
  return count;
}

}  // namespace trotter::pig::binding
