// The functions that have a form for each type of number. Pig has a class for each form, and those names are aliases.

#include <cmath>

#include "runtime/decimal/decimal.hpp"
#include "udf/math/java_math.hpp"
#include "udf/scalar.hpp"

namespace trotter {
namespace {

template <class Text>
Text big_abs(Text number) {
  return {decimal::abs(number.text)};
}

template <class T>
T copy_sign(T magnitude, T sign) {
  return std::copysign(magnitude, sign);
}

double scale_by_power_of_two(double value, int32_t exponent) {
  return std::ldexp(value, exponent);
}

/// `pick(a, b)`, or else whichever is not null.
template <class T, T (*pick)(T, T)>
Vector pick_ignoring_nulls(const Batch& arguments, Arena& arena) {
  const Vector& a = arguments[0];
  const Vector& b = arguments[1];
  T* values = arena.allocate<T>(arguments.rows);
  auto* nulls = arena.allocate<uint8_t>(arguments.rows);
  for (size_t row = 0; row < arguments.rows; ++row) {
    values[row] = pick((a.is_null(row) ? b : a).values<T>()[row], (b.is_null(row) ? a : b).values<T>()[row]);
    nulls[row] = a.is_null(row) && b.is_null(row);
  }
  return {.type = kind_of<T>, .size = arguments.rows, .data = values, .nulls = a.nulls && b.nulls ? nulls : nullptr};
}

template <bool greater, class T>
Overload extreme() {
  return {.parameters = std::vector<Type>(2, kind_of<T>), .bind = [](const Call&) {
            return BoundFunction{.result = {.type = kind_of<T>},
                                 .kernel = pick_ignoring_nulls<T, (greater ? java_math::max<T> : java_math::min<T>)>,
                                 .cheap = true};
          }};
}

template <bool greater>
std::vector<Overload> extremes() {
  return {extreme<greater, int32_t>(), extreme<greater, int64_t>(), extreme<greater, float>(),
          extreme<greater, double>()};
}

}  // namespace

void register_typed_math_functions(FunctionRegistry& registry) {
  registry.add(
      {.pig = "ABS",
       .aliases = {"DoubleAbs", "FloatAbs", "IntAbs", "LongAbs", "BigIntegerAbs", "BigDecimalAbs",
                   "org.apache.pig.piggybank.evaluation.math.ABS", "org.apache.pig.piggybank.evaluation.math.DoubleAbs",
                   "org.apache.pig.piggybank.evaluation.math.FloatAbs",
                   "org.apache.pig.piggybank.evaluation.math.IntAbs",
                   "org.apache.pig.piggybank.evaluation.math.LongAbs"},
       .usage = "number",
       .summary = "The number without its sign, in the same type.",
       .example = "-7",
       .gives = "7"},
      {scalar<java_math::abs<double>>(), scalar<java_math::abs<float>>(), scalar<java_math::abs<int32_t>>(),
       scalar<java_math::abs<int64_t>>(), scalar<big_abs<BigIntegerText>>(), scalar<big_abs<BigDecimalText>>()});
  registry.add(
      {.pig = "ROUND",
       .aliases = {"DoubleRound", "FloatRound", "org.apache.pig.piggybank.evaluation.math.ROUND",
                   "org.apache.pig.piggybank.evaluation.math.DoubleRound",
                   "org.apache.pig.piggybank.evaluation.math.FloatRound"},
       .usage = "number",
       .summary = "The nearest whole number, with halves going up: a long for a double, and an int for a float.",
       .example = "-2.5",
       .gives = "-2"},
      {scalar<java_math::round<double>>(), scalar<java_math::round<float>>()});

  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.MAX",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.DoubleMax",
                            "org.apache.pig.piggybank.evaluation.math.FloatMax",
                            "org.apache.pig.piggybank.evaluation.math.IntMax",
                            "org.apache.pig.piggybank.evaluation.math.LongMax"},
                .usage = "a, b",
                .summary = "The greater of two numbers, or the one that is not null.",
                .example = "3, 7",
                .gives = "7"},
               extremes<true>());
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.MIN",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.DoubleMin",
                            "org.apache.pig.piggybank.evaluation.math.FloatMin",
                            "org.apache.pig.piggybank.evaluation.math.IntMin",
                            "org.apache.pig.piggybank.evaluation.math.LongMin"},
                .usage = "a, b",
                .summary = "The lesser of two numbers, or the one that is not null.",
                .example = "3, 7",
                .gives = "3"},
               extremes<false>());
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.SIGNUM",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.DoubleSignum",
                            "org.apache.pig.piggybank.evaluation.math.FloatSignum"},
                .usage = "number",
                .summary = "-1.0, 0.0 or 1.0, as the number is negative, zero or positive.",
                .example = "-4.2",
                .gives = "-1.0"},
               {scalar<java_math::signum<double>>(), scalar<java_math::signum<float>>()});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.ULP",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.DoubleUlp",
                            "org.apache.pig.piggybank.evaluation.math.FloatUlp"},
                .usage = "number",
                .summary = "The gap between the number and the next one of its type, away from zero.",
                .example = "1.0",
                .gives = "2.220446049250313E-16"},
               {scalar<java_math::ulp<double>>(), scalar<java_math::ulp<float>>()});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.NEXTUP",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.DoubleNextup",
                            "org.apache.pig.piggybank.evaluation.math.FloatNextup"},
                .usage = "number",
                .summary = "The next higher number of its type.",
                .example = "1.0",
                .gives = "1.0000000000000002"},
               {scalar<java_math::next_up<double>>(), scalar<java_math::next_up<float>>()});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.nextAfter",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.DoubleNextAfter",
                            "org.apache.pig.piggybank.evaluation.math.FloatNextAfter"},
                .usage = "number, direction",
                .summary = "The next number of its type, going toward `direction`.",
                .example = "1.0, 0.0",
                .gives = "0.9999999999999999"},
               {scalar<java_math::next_after<double>>(), scalar<java_math::next_after<float>>()});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.copySign",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.DoubleCopySign",
                            "org.apache.pig.piggybank.evaluation.math.FloatCopySign"},
                .usage = "magnitude, sign",
                .summary = "The first number with the sign of the second.",
                .example = "2.5, -1.0",
                .gives = "-2.5"},
               {scalar<copy_sign<double>>(), scalar<copy_sign<float>>()});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.getExponent",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.DoubleGetExponent",
                            "org.apache.pig.piggybank.evaluation.math.FloatGetExponent"},
                .usage = "number",
                .summary = "The binary exponent of the number.",
                .example = "10.0",
                .gives = "3"},
               {scalar<java_math::get_exponent<double>>(), scalar<java_math::get_exponent<float>>()});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.SCALB",
                .usage = "number, exponent",
                .summary = "The number times 2 raised to the power of an int.",
                .example = "1.5, 3",
                .gives = "12.0"},
               {scalar<scale_by_power_of_two>()});
}

}  // namespace trotter
