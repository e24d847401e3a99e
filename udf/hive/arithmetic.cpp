// The arithmetic operators. On integers, FLOAT and DOUBLE they run the kernels of the core operations.

#include "udf/hive/arithmetic.hpp"

#include <cmath>
#include <concepts>
#include <cstring>

#include "runtime/vector/visit.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/core/operations.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/operations.hpp"

namespace trotter::hive {
namespace {

/// A core operation on `count` operands of one type.
BoundFunction bind_wrapping(std::string_view name, Type type, size_t count) {
  return {.result = {.type = type},
          .kernel = [type, kernel = bind_builtin(name, std::vector<Type>(count, type.kind())).kernel](
                        const Batch& operands, Arena& arena) { return wrap_to(kernel(operands, arena), type, arena); },
          .parameters = std::vector(count, type),
          .cheap = true};
}

Vector null_where_zero(const Vector& numbers, Arena& arena) {
  const Vector zeros = visit_number(numbers.type.kind(), [&]<class T> {
    return map_every_row<T>(numbers, arena, [](T value) { return value == 0; });
  });
  return std::memchr(zeros.data, 1, zeros.size) ? with_nulls(numbers, zeros.values<uint8_t>(), arena) : numbers;
}

BoundFunction null_for_zero_divisor(BoundFunction bound) {
  bound.kernel = [kernel = std::move(bound.kernel)](const Batch& operands, Arena& arena) {
    const Vector checked[] = {operands[0], null_where_zero(operands[1], arena)};
    return kernel({checked, operands.rows}, arena);
  };
  return bound;
}

template <class T>
T remainder_of(T a, T b) {
  if constexpr (std::integral<T>) {
    return b == -1 ? 0 : a % b;
  } else {
    return std::fmod(a, b);
  }
}

template <class T>
T modulo_of(T a, T b) {
  const T rest = remainder_of(a, b);
  if constexpr (std::integral<T>) {
    // The sum wraps in Hive too.
    return remainder_of(static_cast<T>(static_cast<std::make_unsigned_t<T>>(rest) + b), b);
  } else {
    return remainder_of(rest + b, b);
  }
}

BoundFunction bind_remainder(Operator operation, Type type) {
  if (operation == Operator::remainder && is_integral(type)) {
    return bind_wrapping(op::modulo, type, 2);
  }
  return visit_number(type.kind(), [&]<class T> {
    return bind_as(type, {type, type}, operation == Operator::remainder ? &remainder_of<T> : &modulo_of<T>);
  });
}

template <Operator operation>
BoundFunction bind_operator(const Call& call) {
  check_counts(call, 2, 2);
  const auto type = arithmetic_type(call.arguments[0].type, call.arguments[1].type);
  if (!type) {
    auto bound = bind_time_arithmetic(operation, call);
    if (!bound) {
      refuse_arguments(call, operation <= Operator::subtract ? "numbers, or a time and an interval" : "numbers");
    }
    return *std::move(bound);
  }
  if (*type == Meaning::decimal) {
    return bind_decimal_arithmetic(operation, call);
  }
  switch (operation) {
    case Operator::add: return bind_wrapping(op::add, *type, 2);
    case Operator::subtract: return bind_wrapping(op::subtract, *type, 2);
    case Operator::multiply: return bind_wrapping(op::multiply, *type, 2);
    case Operator::divide: return null_for_zero_divisor(bind_wrapping(op::divide, Kind::float64, 2));
    default: return null_for_zero_divisor(bind_remainder(operation, *type));
  }
}

BoundFunction bind_integer_divide(const Call& /*call*/) {
  return bind_wrapping(op::divide, Kind::int64, 2);
}

Type signed_operand(const Call& call) {
  check_counts(call, 1, 1);
  return is_interval(call.arguments[0].type) ? call.arguments[0].type : number_parameter(call, 0);
}

BoundFunction bind_negative(const Call& call) {
  const Type type = signed_operand(call);
  if (type == Kind::int128) {
    return bind_as(type, {type}, [](Int128 slot) { return Int128{-slot.value}; });
  }
  return bind_wrapping(op::negate, type, 1);
}

BoundFunction bind_positive(const Call& call) {
  const Type type = signed_operand(call);
  return {.result = {.type = type},
          .kernel = [](const Batch& operands, Arena&) { return operands[0]; },
          .parameters = {type},
          .cheap = true};
}

}  // namespace

void register_arithmetic(FunctionRegistry& registry) {
  registry.add(
      {.hive = ops::add,
       .usage = "a, b",
       .summary = "The sum of two numbers, or of an interval and a date, timestamp or interval. Integers wrap.",
       .example = "127Y, 1Y",
       .gives = "-128"},
      {{.bind = bind_operator<Operator::add>}});
  registry.add({.hive = ops::subtract,
                .usage = "a, b",
                .summary = "The difference of two numbers, times or intervals, or a time less an interval.",
                .example = "1, 0.25",
                .gives = "0.75"},
               {{.bind = bind_operator<Operator::subtract>}});
  registry.add({.hive = ops::multiply,
                .usage = "a, b",
                .summary = "The product of two numbers. Integers wrap, and a DECIMAL that overflows is NULL.",
                .example = "6, 7",
                .gives = "42"},
               {{.bind = bind_operator<Operator::multiply>}});
  registry.add({.hive = ops::divide,
                .usage = "a, b",
                .summary = "The quotient as a DOUBLE or DECIMAL, or NULL if `b` is zero.",
                .example = "7, 2",
                .gives = "3.5"},
               {{.bind = bind_operator<Operator::divide>}});
  registry.add({.hive = ops::integer_divide,
                .usage = "a, b",
                .summary = "The quotient of two integers, cut toward zero, or NULL if `b` is zero.",
                .example = "-7, 2",
                .gives = "-3"},
               {{.parameters = {{Kind::int64, Kind::int64}}, .bind = bind_integer_divide}});
  registry.add({.hive = ops::remainder,
                .aliases = {"mod"},
                .usage = "a, b",
                .summary = "The remainder, with the sign of `a`, or NULL if `b` is zero.",
                .example = "-7, 2",
                .gives = "-1"},
               {{.bind = bind_operator<Operator::remainder>}});
  registry.add({.hive = "pmod",
                .usage = "a, b",
                .summary = "The remainder, with the sign of `b`, or NULL if `b` is zero.",
                .example = "-7, 5",
                .gives = "3"},
               {{.bind = bind_operator<Operator::modulo>}});
  registry.add({.hive = ops::negative,
                .usage = "number",
                .summary = "A number or interval with its sign changed.",
                .example = "7",
                .gives = "-7"},
               {{.bind = bind_negative}});
  registry.add({.hive = ops::positive,
                .usage = "number",
                .summary = "The number or interval itself.",
                .example = "7",
                .gives = "7"},
               {{.bind = bind_positive}});
}

}  // namespace trotter::hive
