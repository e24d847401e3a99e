#include "udf/hive/operations.hpp"

#include <algorithm>

#include "runtime/text/utf8.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/operations.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/value_text.hpp"
#include "udf/registry.hpp"

namespace trotter::hive {
namespace {

bool is_known(const ExprPtr& expr) {
  return expr->kind == ExprKind::constant && !expr->value.is_null();
}

/// `refuse(a, b)` throws the error for two types that do not mix.
template <class Refuse>
void cast_all(std::vector<ExprPtr>& exprs, std::optional<Type> (*mix)(Type, Type), const Environment* environment,
              const Span& span, Refuse refuse) {
  Type type = Type::of(Meaning::null);
  for (const ExprPtr& expr : exprs) {
    const auto mixed = mix(type, expr->type);
    if (!mixed) {
      refuse(type_name(type), type_name(expr->type));
    }
    type = mixed.value_or(type);
  }
  for (ExprPtr& expr : exprs) {
    expr = hive::make_cast(expr, type, environment, span);
  }
}

/// The core comparisons put -0.0 below 0.0, where Hive has them equal. Adding zero turns the one into the other.
template <class T>
void merge_zeros(std::vector<ExprPtr>& operands) {
  const auto may_be_zero = [](const ExprPtr& operand) { return !is_known(operand) || operand->value.as<T>() == 0; };
  if (std::ranges::count_if(operands, may_be_zero) > 1) {
    for (ExprPtr& operand : operands) {
      operand = make_op(op::add, {operand, make_constant(Value::of(operand->type, T{0}))});
    }
  }
}

BoundFunction bind_console_text(const Call& call) {
  return {.result = {.type = Kind::string},
          .kernel = [type = call.arguments.at(0).type](const Batch& arguments, Arena& arena) {
            const Vector text = to_console_text(retyped(arguments[0], type), arena);
            const std::string_view null = arena.copy("NULL");
            return tabulate(Kind::string, text.size, nullptr, arena, [&](size_t row) {
              return text.is_null(row)         ? null
                     : type == Meaning::binary ? utf8::repair(text.text(row), arena)
                                               : text.text(row);
            });
          }};
}

BoundFunction bind_json_text(const Call& call) {
  return {.result = {.type = Kind::string},
          .kernel = [type = call.arguments.at(0).type](const Batch& arguments, Arena& arena) {
            return to_json_text(retyped(arguments[0], type), arena);
          }};
}

}  // namespace

ExprPtr make_function(std::string_view name, std::vector<ExprPtr> args, const Environment* environment,
                      const Span& span) {
  Call call{.name = std::string{name}, .environment = environment};
  return make_call(bind_function(FunctionRegistry::hive(), std::move(call), std::move(args), span), span);
}

ExprPtr make_cast(const ExprPtr& expr, Type target, const Environment* environment, const Span& span) {
  if (expr->type.shape() == target.shape() || (expr->kind == ExprKind::constant && expr->value.is_null())) {
    return trotter::make_cast(expr, target, span);
  }
  Call call{.name = std::string{ops::cast}, .target = target, .environment = environment};
  return make_call(bind_function(FunctionRegistry::hive(), std::move(call), {expr}, span), span);
}

void cast_for_comparison(std::vector<ExprPtr>& operands, const Environment* environment, const Span& span) {
  cast_all(operands, comparison_type, environment, span,
           [&](const std::string& a, const std::string& b) { fail_at(span, "cannot compare {} with {}", a, b); });
  if (operands.at(0)->type == Kind::float64) {
    merge_zeros<double>(operands);
  } else if (operands[0]->type == Kind::float32) {
    merge_zeros<float>(operands);
  }
}

void cast_to_common_type(std::vector<ExprPtr>& branches, std::string_view what, const Environment* environment,
                         const Span& span) {
  cast_all(branches, hive::common_type, environment, span, [&](const std::string& a, const std::string& b) {
    fail_at(span, "the values of {} must have a common type, which {} and {} do not", what, a, b);
  });
}

ExprPtr make_comparison(std::string_view comparison, ExprPtr left, ExprPtr right, const Environment* environment,
                        const Span& span) {
  std::vector sides{std::move(left), std::move(right)};
  cast_for_comparison(sides, environment, span);
  // The core comparisons order strings by UTF-16 units, and Hive by bytes. They agree if either string is ASCII.
  const auto is_ascii = [](const ExprPtr& side) {
    return is_known(side) && utf8::is_ascii(side->value.as<std::string_view>());
  };
  if (is_text(sides[0]->type) && comparison != op::equal && comparison != op::not_equal &&
      std::ranges::none_of(sides, is_ascii)) {
    for (ExprPtr& side : sides) {
      side = hive::make_cast(hive::make_cast(side, Kind::string, nullptr), Type::of(Meaning::binary), nullptr);
    }
  }
  return make_op(comparison, std::move(sides), {}, span);
}

ExprPtr make_interval(ExprPtr amount, std::string_view unit, const Span& span) {
  const bool known = is_known(amount);
  ExprPtr text = hive::make_cast(amount, Kind::string, nullptr, span);
  ExprPtr interval = make_function(ops::interval, {text, make_constant(Value::text(unit))}, nullptr, span);
  if (known && !is_known(interval)) {
    fail_at(span, "{} is not an interval of the form {}", quote(text->value.as<std::string_view>()), unit);
  }
  return interval;
}

ExprPtr make_console_text(ExprPtr value) {
  if (value->type == Meaning::decimal && is_known(value)) {
    value = hive::make_cast(value, Kind::string, nullptr);
  }
  return make_function(ops::console_text, {std::move(value)});
}

void register_value_text(FunctionRegistry& registry) {
  registry.add({.hive = ops::console_text}, {{.bind = bind_console_text}});
  registry.add({.hive = ops::json_text}, {{.bind = bind_json_text}});
}

}  // namespace trotter::hive
