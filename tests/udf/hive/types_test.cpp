#include "udf/hive/types.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <random>
#include <string>
#include <vector>

#include "runtime/decimal/decimal.hpp"
#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/vector/builder.hpp"
#include "udf/hive/cast.hpp"
#include "udf/hive/decimal.hpp"
#include "udf/hive/operations.hpp"
#include "udf/hive/time_text.hpp"
#include "udf/hive/value_text.hpp"
#include "udf/registry.hpp"

namespace trotter::hive {
namespace {

using decimal::Rounding;
using Texts = std::vector<std::string>;

Vector read(const Texts& texts, Type type, Arena& arena) {
  VectorBuilder builder{Kind::bytes, arena};
  for (const std::string& text : texts) {
    builder.append_copy(text);
  }
  return from_file_text(builder.finish(), type, arena);
}

Texts shown(const Vector& values, Arena& arena) {
  const Vector text = to_console_text(values, arena);
  Texts texts;
  for (size_t row = 0; row < text.size; ++row) {
    texts.emplace_back(text.is_null(row) ? "NULL" : text.text(row));
  }
  return texts;
}

Vector operate(std::string_view name, std::vector<Vector> operands, Arena& arena) {
  Call call{.name = std::string{name}};
  for (const Vector& operand : operands) {
    call.arguments.push_back({.type = operand.type});
  }
  const BoundFunction bound = FunctionRegistry::hive().bind(call);
  for (size_t i = 0; i < operands.size(); ++i) {
    operands[i] = bind_cast(operands[i].type, bound.parameters[i])(operands[i], arena);
  }
  return bound.kernel({operands, operands[0].size}, arena);
}

Type random_decimal_type(std::mt19937& random) {
  const int precision = random() % 3 == 0 ? max_precision : 1 + static_cast<int>(random() % max_precision);
  return decimal_type(precision, static_cast<int>(random() % (precision + 1)));
}

/// Many are all nines, or end in a five, which is where carries and rounding go wrong.
Texts random_decimals(std::mt19937& random, Type type) {
  Texts texts(24);
  for (std::string& text : texts) {
    const std::string_view alphabet = random() % 2 == 0 ? "0123456789" : random() % 2 == 0 ? "9" : "005";
    const auto digits = [&](int most) {
      std::string some(random() % 2 == 0 ? most : random() % (most + 1), '0');
      for (char& digit : some) {
        digit = alphabet[random() % alphabet.size()];
      }
      return some;
    };
    text = random() % 2 == 0 ? "-0" : "0";
    text += digits(type.precision() - type.scale()) + ".";
    text += digits(type.scale());
  }
  return texts;
}

/// An exact number as a column of that type would hold it, by runtime/decimal, in Java's text.
std::string held_as(std::string_view exact, Type type, Arena& arena) {
  const std::string_view rounded = decimal::set_scale(exact, type.scale(), Rounding::half_up, arena);
  return std::string{decimal::precision(rounded) > type.precision() ? "NULL" : rounded};
}

std::string in_java_text(const std::string& text, Arena& arena) {
  return std::string{decimal::parse(text, arena).value_or("NULL")};
}

std::string expected_result(std::string_view name, std::string_view a, std::string_view b, Type type, Arena& arena) {
  if (name == ops::add || name == ops::subtract || name == ops::multiply) {
    const auto exact = name == ops::add ? decimal::add : name == ops::subtract ? decimal::subtract : decimal::multiply;
    return held_as(exact(a, b, arena), type, arena);
  }
  if (decimal::sign(b) == 0) {
    return "NULL";
  }
  if (name == ops::divide) {
    return held_as(decimal::divide(a, b, type.scale(), Rounding::half_up, arena), type, arena);
  }
  const auto quotient = decimal::divide(a, b, 0, name == ops::remainder ? Rounding::down : Rounding::floor, arena);
  return held_as(decimal::subtract(a, decimal::multiply(quotient, b, arena), arena), type, arena);
}

TEST_CASE("DECIMAL arithmetic agrees with unbounded decimals", "[hive]") {
  const std::string_view name =
      GENERATE(as<std::string_view>{}, ops::add, ops::subtract, ops::multiply, ops::divide, ops::remainder, "pmod");
  std::mt19937 random{7};
  for (int round = 0; round < 150; ++round) {
    Arena arena;
    const Type left = random_decimal_type(random);
    const Type right = random_decimal_type(random);
    const Texts a = random_decimals(random, left);
    const Texts b = random_decimals(random, right);
    const Vector result = operate(name, {read(a, left, arena), read(b, right, arena)}, arena);
    const Texts got = shown(result, arena);
    for (size_t row = 0; row < got.size(); ++row) {
      CAPTURE(name, a[row], b[row], type_name(left), type_name(right), type_name(result.type));
      REQUIRE(in_java_text(got[row], arena) ==
              expected_result(name, in_java_text(a[row], arena), in_java_text(b[row], arena), result.type, arena));
    }
  }
}

TEST_CASE("reading and casting a DECIMAL rounds as unbounded decimals do", "[hive]") {
  std::mt19937 random{11};
  for (int round = 0; round < 400; ++round) {
    Arena arena;
    const Type from = random_decimal_type(random);
    const Type to = random_decimal_type(random);
    const Texts texts = random_decimals(random, from);
    const Vector values = read(texts, from, arena);
    const Vector doubles = bind_cast(from, Kind::float64)(values, arena);
    const Texts direct = shown(read(texts, to, arena), arena);
    const Texts through_doubles = shown(bind_cast(Kind::float64, to)(doubles, arena), arena);
    REQUIRE(shown(bind_cast(from, to)(values, arena), arena) == direct);
    for (size_t row = 0; row < texts.size(); ++row) {
      CAPTURE(texts[row], type_name(from), type_name(to));
      const std::string exact = in_java_text(texts[row], arena);
      const double nearest = doubles.values<double>()[row];
      REQUIRE(in_java_text(direct[row], arena) == held_as(exact, to, arena));
      REQUIRE(nearest == parse_java<double>(texts[row]));
      REQUIRE(in_java_text(through_doubles[row], arena) == held_as(decimal::from_double(nearest, arena), to, arena));
    }
  }
}

TEST_CASE("a DECIMAL with a huge exponent is zero or does not fit", "[hive]") {
  CHECK(parse_decimal("0e2000000000", 2) == Wide{0});
  CHECK(parse_decimal("1e-2000000000", 2) == Wide{0});
  CHECK(!parse_decimal("1e2000000000", 2));
  CHECK(!parse_decimal("1e", 2));
}

TEST_CASE("timestamps and intervals read back as they print", "[hive]") {
  std::mt19937_64 random{13};
  constexpr int32_t year_1 = -719'162;
  constexpr int32_t days_to_year_9999 = 3'652'059;
  char text[max_time_text];
  for (int round = 0; round < 5000; ++round) {
    const int32_t day = year_1 + static_cast<int32_t>(random() % days_to_year_9999);
    const Wide step = wide_powers_of_ten[random() % 11];
    const Wide time = midnight_of(day) + random() % midnight_of(1) / step * step;
    CAPTURE(day);
    REQUIRE(day_of(time) == day);
    REQUIRE(parse_date({text, print_date(text, day)}) == day);
    REQUIRE(parse_timestamp({text, print_timestamp(text, time)}) == time);
    REQUIRE(parse_day_time({text, print_day_time(text, time)}) == time);
    REQUIRE(parse_year_month({text, print_year_month(text, day)}) == day);
  }
}

TEST_CASE("a type's name reads back, and a broken one is refused", "[hive]") {
  for (const char* name : {"tinyint", "decimal(38,38)", "char(255)", "map<date,array<struct<Id:int,`a,b`:binary>>>",
                           "uniontype<int,varchar(3)>", "interval_day_time"}) {
    CHECK(type_name(parse_type(name)) == name);
  }
  CHECK(type_name(parse_type(" ARRAY < Decimal ( 5 , 2 ) > ")) == "array<decimal(5,2)>");
  for (const char* name : {"", "integer>", "decimal(39)", "decimal(2,3)", "char", "char(256)", "array<int,int>",
                           "map<array<int>,int>", "struct<int>", "array<int"}) {
    CAPTURE(name);
    CHECK_THROWS_AS(parse_type(name), Error);
  }
}

TEST_CASE("a literal that does not fit its suffix is refused", "[hive]") {
  CHECK(type_name(number_literal("127Y").type()) == "tinyint");
  CHECK_THROWS_AS(number_literal("128Y"), Error);
  CHECK_THROWS_AS(number_literal("32768S"), Error);
  CHECK_THROWS_AS(number_literal("9223372036854775808L"), Error);
}

}  // namespace
}  // namespace trotter::hive
