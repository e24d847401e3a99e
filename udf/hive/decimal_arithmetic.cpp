#include <algorithm>
#include <functional>

#include "runtime/text/powers_of_ten.hpp"
#include "udf/hive/arithmetic.hpp"
#include "udf/hive/kernels.hpp"

namespace trotter::hive {
namespace {

/// The fewest decimals that a quotient has, and that a result keeps when it is cut to 38 digits.
constexpr int least_scale = 6;

/// A constant has just its own digits.
Type operand_type(const Argument& operand) {
  if (const auto integer = constant_integer(operand)) {
    return tightest_type({*integer, 0});
  }
  if (operand.type == Meaning::decimal && operand.constant && !operand.constant->is_null()) {
    return tightest_type(without_trailing_zeros({operand.constant->as<Int128>().value, operand.type.scale()}));
  }
  return as_decimal(operand.type);
}

/// The digits before and after the point, with no limit.
struct Digits {
  int whole;
  int scale;
};

Digits result_digits(Operator operation, Type a, Type b) {
  const int whole_a = a.precision() - a.scale();
  const int whole_b = b.precision() - b.scale();
  const int scale = std::max(a.scale(), b.scale());
  switch (operation) {
    case Operator::multiply: return {whole_a + whole_b + 1, a.scale() + b.scale()};
    case Operator::divide: return {whole_a + b.scale(), std::max(least_scale, a.scale() + b.precision() + 1)};
    case Operator::remainder: return {std::min(whole_a, whole_b), scale};
    case Operator::modulo: return {whole_b, scale};
    default: return {std::max(whole_a, whole_b) + 1, scale};
  }
}

Type limited_type(Digits digits) {
  const int scale = std::min(digits.scale, std::max(max_precision - digits.whole, least_scale));
  return decimal_type(std::min(digits.whole + scale, max_precision), scale);
}

/// For a result that has room for any operands. The arithmetic is unsigned, as a null row may hold anything.
template <class Operation>
Kernel exact_kernel(Type result, Operation operation) {
  return [=](const Batch& operands, Arena& arena) {
    const auto apply = [operation](Int128 a, Int128 b) {
      return Int128{static_cast<Wide>(operation(static_cast<Uint128>(a.value), static_cast<Uint128>(b.value)))};
    };
    return retyped(map_every_pair<Int128>(operands, arena, apply), result);
  };
}

std::optional<Wide> subtract_decimals(Decimal a, Decimal b, int scale) {
  return add_decimals(a, {-b.digits, b.scale}, scale);
}

std::optional<Wide> decimal_modulo(Decimal a, Decimal b, int scale) {
  const int exact = std::max(a.scale, b.scale);
  return decimal_remainder(a, b, exact).and_then([&](Wide rest) {
    const bool wraps = rest != 0 && (rest < 0) != (b.digits < 0);
    return add_decimals({rest, exact}, {wraps ? b.digits : 0, b.scale}, scale);
  });
}

}  // namespace

BoundFunction bind_decimal_arithmetic(Operator operation, const Call& call) {
  const Type a = operand_type(call.arguments[0]);
  const Type b = operand_type(call.arguments[1]);
  const Digits digits = result_digits(operation, a, b);
  const Type result = limited_type(digits);
  if (digits.whole + digits.scale <= max_precision && operation <= Operator::multiply) {
    // The terms of a sum are cast to its scale, which for a constant is done just once.
    const bool product = operation == Operator::multiply;
    return {.result = {.type = result},
            .kernel = product                      ? exact_kernel(result, std::multiplies<>{})
                      : operation == Operator::add ? exact_kernel(result, std::plus<>{})
                                                   : exact_kernel(result, std::minus<>{}),
            .parameters = {product ? a : result, product ? b : result},
            .cheap = true};
  }
  static constexpr std::array checked{add_decimals,    subtract_decimals, multiply_decimals,
                                      divide_decimals, decimal_remainder, decimal_modulo};
  return bind_as(result, {a, b}, [=, apply = checked.at(static_cast<size_t>(operation))](Int128 left, Int128 right) {
    return decimal_slot(apply({left.value, a.scale()}, {right.value, b.scale()}, result.scale()), result.precision());
  });
}

}  // namespace trotter::hive
