// The functions that take doubles and give a double.

#include <cmath>
#include <numbers>

#include "udf/math/java_math.hpp"
#include "udf/scalar.hpp"

namespace trotter {
namespace {

/// The C library's may be out in the last place, even for a perfect cube. Java's is not.
double cube_root(double value) {
  return static_cast<double>(std::cbrt(static_cast<long double>(value)));
}

double to_degrees(double radians) {
  return radians * 180 / std::numbers::pi;
}

double to_radians(double degrees) {
  return degrees / 180 * std::numbers::pi;
}

// A call through a pointer costs little beside these functions, and lets them all share one loop.
Overload unary(double (*function)(double)) {
  return scalar(function);
}

Overload binary(double (*function)(double, double)) {
  return scalar(function);
}

}  // namespace

void register_real_functions(FunctionRegistry& registry) {
  registry.add({.pig = "ACOS",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.ACOS"},
                .usage = "number",
                .summary = "The arc cosine in radians, or NaN outside -1 to 1.",
                .example = "0.0",
                .gives = "1.5707963267948966"},
               {unary(std::acos)});
  registry.add({.pig = "ASIN",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.ASIN"},
                .usage = "number",
                .summary = "The arc sine in radians, or NaN outside -1 to 1.",
                .example = "1.0",
                .gives = "1.5707963267948966"},
               {unary(std::asin)});
  registry.add({.pig = "ATAN",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.ATAN"},
                .usage = "number",
                .summary = "The arc tangent, in radians.",
                .example = "1.0",
                .gives = "0.7853981633974483"},
               {unary(std::atan)});
  registry.add({.pig = "CBRT",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.CBRT"},
                .usage = "number",
                .summary = "The cube root.",
                .example = "-27.0",
                .gives = "-3.0"},
               {unary(cube_root)});
  registry.add({.pig = "CEIL",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.CEIL"},
                .usage = "number",
                .summary = "The least whole number that is not below the number, as a double.",
                .example = "4.6",
                .gives = "5.0"},
               {unary(std::ceil)});
  registry.add({.pig = "COS",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.COS"},
                .usage = "number",
                .summary = "The cosine of an angle in radians.",
                .example = "0.0",
                .gives = "1.0"},
               {unary(std::cos)});
  registry.add({.pig = "COSH",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.COSH"},
                .usage = "number",
                .summary = "The hyperbolic cosine.",
                .example = "0.0",
                .gives = "1.0"},
               {unary(std::cosh)});
  registry.add({.pig = "EXP",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.EXP"},
                .usage = "number",
                .summary = "e raised to the power of the number.",
                .example = "0.5",
                .gives = "1.6487212707001282"},
               {unary(std::exp)});
  registry.add({.pig = "FLOOR",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.FLOOR"},
                .usage = "number",
                .summary = "The greatest whole number that is not above the number, as a double.",
                .example = "-4.6",
                .gives = "-5.0"},
               {unary(std::floor)});
  registry.add({.pig = "LOG",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.LOG"},
                .usage = "number",
                .summary = "The natural logarithm.",
                .example = "0.5",
                .gives = "-0.6931471805599453"},
               {unary(std::log)});
  registry.add({.pig = "LOG10",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.LOG10"},
                .usage = "number",
                .summary = "The logarithm to base 10.",
                .example = "1000.0",
                .gives = "3.0"},
               {unary(std::log10)});
  registry.add({.pig = "SIN",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.SIN"},
                .usage = "number",
                .summary = "The sine of an angle in radians.",
                .example = "0.5",
                .gives = "0.479425538604203"},
               {unary(std::sin)});
  registry.add({.pig = "SINH",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.SINH"},
                .usage = "number",
                .summary = "The hyperbolic sine.",
                .example = "0.0",
                .gives = "0.0"},
               {unary(std::sinh)});
  registry.add({.pig = "SQRT",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.SQRT"},
                .usage = "number",
                .summary = "The square root, or NaN for a negative number.",
                .example = "6.25",
                .gives = "2.5"},
               {unary(std::sqrt)});
  registry.add({.pig = "TAN",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.TAN"},
                .usage = "number",
                .summary = "The tangent of an angle in radians.",
                .example = "0.5",
                .gives = "0.5463024898437905"},
               {unary(std::tan)});
  registry.add({.pig = "TANH",
                .aliases = {"org.apache.pig.piggybank.evaluation.math.TANH"},
                .usage = "number",
                .summary = "The hyperbolic tangent.",
                .example = "-27.0",
                .gives = "-1.0"},
               {unary(std::tanh)});

  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.EXPM1",
                .usage = "number",
                .summary = "e raised to the power of the number, less 1, which stays exact near zero.",
                .example = "1.0E-20",
                .gives = "1.0E-20"},
               {unary(std::expm1)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.LOG1P",
                .usage = "number",
                .summary = "The natural logarithm of 1 plus the number, which stays exact near zero.",
                .example = "1.0E-20",
                .gives = "1.0E-20"},
               {unary(std::log1p)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.RINT",
                .usage = "number",
                .summary = "The nearest whole number as a double, with halves going to the even one.",
                .example = "2.5",
                .gives = "2.0"},
               {unary(std::rint)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.toDegrees",
                .usage = "number",
                .summary = "An angle in radians, as degrees.",
                .example = "3.141592653589793",
                .gives = "180.0"},
               {unary(to_degrees)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.toRadians",
                .usage = "number",
                .summary = "An angle in degrees, as radians.",
                .example = "180.0",
                .gives = "3.141592653589793"},
               {unary(to_radians)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.ATAN2",
                .usage = "y, x",
                .summary = "The angle of the point (x, y), in radians.",
                .example = "1.0, 0.0",
                .gives = "1.5707963267948966"},
               {binary(std::atan2)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.HYPOT",
                .usage = "x, y",
                .summary = "The distance of the point (x, y) from the origin.",
                .example = "3.0, 4.0",
                .gives = "5.0"},
               {binary(std::hypot)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.IEEEremainder",
                .usage = "dividend, divisor",
                .summary = "The dividend less the multiple of the divisor that is nearest to it.",
                .example = "8.0, 3.0",
                .gives = "-1.0"},
               {binary(std::remainder)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.math.POW",
                .usage = "base, exponent",
                .summary = "The base raised to the power of the exponent.",
                .example = "2.0, 10.0",
                .gives = "1024.0"},
               {binary(java_math::pow)});
}

}  // namespace trotter
