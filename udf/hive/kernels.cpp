#include "udf/hive/kernels.hpp"

#include <algorithm>

#include "runtime/error.hpp"

namespace trotter::hive {

BoundFunction bind_builtin(std::string_view name, const std::vector<Type>& parameters, std::optional<Type> target,
                           std::vector<std::string> options) {
  Call call{.name = std::string{name}, .options = std::move(options), .target = target};
  for (const Type type : parameters) {
    call.arguments.push_back({.type = type});
  }
  return FunctionRegistry::builtin().bind(call);
}

Overload cheap(Overload overload) {
  overload.bind = [bind = std::move(overload.bind)](const Call& call) {
    BoundFunction bound = bind(call);
    bound.cheap = true;
    return bound;
  };
  return overload;
}

Vector wrap_to(const Vector& integers, Type type, Arena& arena) {
  const int spare_bits = type == Meaning::int8 || type == Meaning::int16 ? 32 - integer_bits(type) : 0;
  const auto wrap = [spare_bits](int32_t value) { return value << spare_bits >> spare_bits; };
  return retyped(spare_bits == 0 ? integers : map_every_row<int32_t>(integers, arena, wrap), type);
}

Type tightest_type(Decimal value) {
  int precision = std::max(value.scale, 1);
  while (precision < max_precision && !fits(value.digits, precision)) {
    ++precision;
  }
  return decimal_type(precision, value.scale);
}

std::optional<int64_t> constant_integer(const Argument& argument) {
  if (!argument.constant || argument.constant->is_null() || !is_integral(argument.type)) {
    return std::nullopt;
  }
  return argument.type == Kind::int64 ? argument.constant->as<int64_t>() : argument.constant->as<int32_t>();
}

Type number_parameter(const Call& call, size_t index) {
  const Type type = call.arguments[index].type;
  if (!is_numeric(type) && !is_text(type) && type != Meaning::null) {
    refuse_arguments(call, "numbers");
  }
  return is_numeric(type) ? type : Kind::float64;
}

void refuse_arguments(const Call& call, std::string_view wanted) {
  std::string given;
  for (const Argument& argument : call.arguments) {
    given += (given.empty() ? "" : ", ") + type_name(argument.type);
  }
  throw Error{Diagnostic{.message = fmt::format("'{}' cannot take ({})", call.name, given),
                         .hint = fmt::format("it takes {}", wanted)}};
}

}  // namespace trotter::hive
