// Table functions, in a LATERAL VIEW or as a select list.

#include <algorithm>

#include "lang/hive/binder/lua_functions.hpp"
#include "lang/hive/binder/row_functions.hpp"
#include "udf/core/operations.hpp"
#include "udf/expr/shorthand.hpp"
#include "udf/hive/operations.hpp"
#include "udf/hive/table_functions.hpp"
#include "udf/hive/types.hpp"
#include "udf/lua/user_functions.hpp"
#include "udf/registry.hpp"

namespace trotter::hive::binding {
namespace {

/// An array with one null in place of none.
ExprPtr never_empty(const ExprPtr& rows) {
  const ExprPtr has_rows = make_op(op::greater, {make_op(op::range_size, {rows}), long_constant(0)});
  const ExprPtr unless_empty = make_choose(has_rows, boolean_constant(true), null_of(Kind::boolean));
  return make_op(op::null_as_element, {make_op(op::null_with, {rows, unless_empty})});
}

/// An array of structs. A Lua function gives one through `inline`, or any other array or map through `explode`.
ExprPtr bind_rows(Scope& scope, const ast::Expr& call, const std::optional<std::string>& in_lua) {
  Call use{.name = call.text, .options = {std::string{as_table}}, .environment = &scope.environment()};
  std::vector<ExprPtr> arguments = scope.bind_arguments(call.operands);
  if (in_lua) {
    arguments = {make_function(*in_lua, std::move(arguments), use.environment, call.span)};
    const Type type = arguments[0]->type;
    if (!type.is_ranged()) {
      fail_at(call.span, "{} gives {}, not a bag of rows", call.text, type_name(type));
    }
    use.name = type == Kind::list && is_struct(type.element()) ? "inline" : "explode";
  }
  return make_call(bind_function(FunctionRegistry::hive(), use, std::move(arguments), call.span), call.span);
}

std::vector<Term> unnest(Scope& scope, const ast::Expr& call, std::span<const ast::Name> names, bool outer) {
  const auto in_lua = located(call.span, [&] { return lua_name(call.text, scope.environment()); });
  if (call.kind != ast::ExprKind::call ||
      !(in_lua ? in_lua->starts_with(lua::scalar_entry) : is_table_function(call.text))) {
    throw Error{{.message = fmt::format("there is no table function '{}'", call.text),
                 .span = call.span,
                 .hint = "there are explode, posexplode, inline, stack, json_tuple and parse_url_tuple"}};
  }
  if (call.distinct || call.ignore_nulls || call.window) {
    fail_at(call.span, "{} takes no DISTINCT, IGNORE NULLS or OVER", call.text);
  }
  const ExprPtr rows = bind_rows(scope, call, in_lua);
  const Column row{scope.plan().new_column(), rows->type.element()};
  const std::span<const Field> fields = row.type.fields();
  if (!names.empty() && names.size() != fields.size()) {
    fail_at(names[0].span, "{} gives {} column{} here, so it needs that many names, not {}", call.text, fields.size(),
            fields.size() == 1 ? "" : "s", names.size());
  }
  scope.add(plan::Unnest{scope.node(), outer ? never_empty(rows) : rows, row});

  std::vector<Term> terms;
  for (size_t i = 0; i < fields.size(); ++i) {
    std::string name = names.empty() ? fields[i].name : names[i].text;
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (!names.empty() && std::ranges::contains(terms, name, &Term::name)) {
      fail_at(names[i].span, "two columns are named '{}'", name);
    }
    terms.push_back({std::move(name), make_field(make_column(row), i)});
  }
  return terms;
}

}  // namespace

bool is_table_function(std::string_view name) {
  return hive::is_table_function(name);
}

std::vector<Term> bind_lateral_view(Scope& scope, const ast::LateralView& view) {
  return unnest(scope, view.call, view.columns, view.outer);
}

std::vector<Term> bind_table_function(Scope& scope, const ast::SelectItem& item) {
  return unnest(scope, item.expr, item.aliases, false);
}

}  // namespace trotter::hive::binding
