#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "runtime/dynamic.hpp"
#include "runtime/text/value_text.hpp"
#include "runtime/vector/builder.hpp"
#include "udf/core/cast.hpp"
#include "udf/core/operations.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

using Texts = std::vector<std::string>;

/// As a loader gives them: an empty text is null.
Vector loaded(const Texts& texts, Type type, Arena& arena) {
  VectorBuilder builder{Kind::bytes, arena};
  for (const std::string& text : texts) {
    text.empty() ? builder.append_null() : builder.append_copy(text);
  }
  return cast_vector(builder.finish(), type, arena);
}

Texts printed(const Vector& vector, Arena& arena) {
  const Vector texts = to_text(vector, arena);
  return {texts.values<std::string_view>(), texts.values<std::string_view>() + texts.size};
}

Vector call(std::string_view name, const std::vector<Vector>& arguments, Arena& arena) {
  Call use{.name = std::string{name}};
  for (const Vector& argument : arguments) {
    use.arguments.push_back({.type = argument.type});
  }
  return FunctionRegistry::builtin().bind(use).kernel({arguments, arguments[0].size}, arena);
}

Type random_nested_type(std::mt19937& random, int depth) {
  const auto member = [&]() -> Type {
    constexpr Kind leaves[] = {Kind::int32, Kind::float64, Kind::string, Kind::bytes};
    return depth > 0 && random() % 2 == 0 ? random_nested_type(random, depth - 1) : leaves[random() % 4];
  };
  const Type pair = Type::tuple({{"", member()}, {"", member()}});
  const Type tuple = random() % 3 == 0 ? Type::open_tuple(Kind::bytes) : pair;
  return random() % 3 == 0 ? Type::map(member()) : random() % 2 == 0 ? tuple : Type::list(tuple);
}

std::string random_text(std::mt19937& random, Type type) {
  if (!type.is_nested()) {
    const std::string digits = std::to_string(random() % 100'000);
    return type == Kind::int32     ? digits
           : type == Kind::float64 ? digits + ".25"
                                   : std::string(random() % 70, 'x') + "é";
  }
  const size_t count = type == Kind::tuple ? 2 : random() % 4 + (type == Kind::open_tuple);
  const char* brackets = type == Kind::map ? "[]" : type == Kind::list ? "{}" : "()";
  std::string text{brackets[0]};
  for (size_t index = 0; index < count; ++index) {
    text += index == 0 ? "" : ",";
    text += type == Kind::map ? std::to_string(index) + '#' + random_text(random, type.map_value())
                              : random_text(random, type.fields()[type == Kind::tuple ? index : 0].type);
  }
  return text + brackets[1];
}

TEST_CASE("nested text prints as it was read, also by way of a dynamic value", "[cast]") {
  std::mt19937 random{4};
  for (int trial = 0; trial < 200; ++trial) {
    Arena arena;
    const Type type = random_nested_type(random, 2);
    Texts texts;
    Texts expected;
    for (int row = 0; row < 12; ++row) {
      // Text that is cut short gives null, and leaves its neighbours alone.
      const std::string text = random_text(random, type);
      const bool cut = random() % 4 == 0;
      texts.push_back(cut ? text.substr(0, random() % text.size()) : text);
      expected.push_back(cut ? "" : text);
    }
    CAPTURE(spell(type), texts);
    const Vector values = loaded(texts, type, arena);
    const Vector dynamic = to_dynamic(values, arena);
    REQUIRE(printed(values, arena) == expected);
    REQUIRE(printed(dynamic, arena) == expected);
    REQUIRE(printed(cast_vector(dynamic, type, arena), arena) == expected);
  }
}

TEST_CASE("each dynamic value casts by its own kind", "[cast]") {
  Arena arena;
  std::vector<Vector> parts;
  for (const Vector& part : {loaded({"2.9", ""}, Kind::float64, arena), loaded({"7L"}, Kind::bytes, arena),
                             loaded({"7L"}, Kind::string, arena), loaded({"true"}, Kind::boolean, arena),
                             loaded({"(5)"}, Type::open_tuple(Kind::bytes), arena)}) {
    parts.push_back(to_dynamic(part, arena));
  }
  const Vector mixed = concatenate(parts, arena);
  CHECK(printed(cast_vector(mixed, Kind::int64, arena), arena) == Texts{"2", "", "7", "", "1", ""});
  CHECK(printed(cast_vector(mixed, Kind::string, arena), arena) == Texts{"2.9", "", "7L", "7L", "true", "(5)"});
  CHECK(printed(cast_vector(mixed, Type::tuple({{"", Kind::float32}, {"", Kind::int32}}), arena), arena) ==
        Texts{"", "", "", "", "", "(5.0,)"});
}

template <class T>
void check_constant_division(Type type) {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 random{5};
  std::vector<T> numbers{Limits::min(), Limits::min() + 1, Limits::max(), -1, 1, 2, 3, 7, 1024};
  while (numbers.size() < 100) {
    numbers.push_back(static_cast<T>(random()) >> random() % (Limits::digits - 8) | 2);
  }
  Arena arena;
  const Vector dividends{.type = type, .size = numbers.size(), .data = numbers.data()};
  for (const T divisor : numbers) {
    CAPTURE(divisor);
    const std::vector<T> repeated(numbers.size(), divisor);
    for (const std::string_view name : {op::divide, op::modulo}) {
      const auto results = [&](bool constant) {
        const Vector divisors{.type = type, .size = repeated.size(), .data = repeated.data(), .constant = constant};
        return printed(call(name, {dividends, divisors}, arena), arena);
      };
      REQUIRE(results(true) == results(false));
    }
  }
}

TEST_CASE("dividing by a constant agrees with dividing by a column", "[arithmetic]") {
  check_constant_division<int32_t>(Kind::int32);
  check_constant_division<int64_t>(Kind::int64);
}

TEST_CASE("threads that share a seeded RANDOM draw Java's sequence between them", "[math]") {
  Arena arena;
  const Kernel first = FunctionRegistry::builtin().bind({.name = "RANDOM", .options = {"42"}}).kernel;
  const Kernel second = first;
  const Vector whole =
      FunctionRegistry::builtin().bind({.name = "RANDOM", .options = {"42"}}).kernel({{}, 1000}, arena);
  CHECK(first({{}, 999}, arena).values<double>()[0] == 0.7275636800328681);
  CHECK(second({{}, 1}, arena).values<double>()[0] == whole.values<double>()[999]);
}

}  // namespace
}  // namespace trotter
