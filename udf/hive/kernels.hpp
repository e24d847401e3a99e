#pragma once

#include <optional>
#include <string_view>

#include "udf/core/every_row.hpp"
#include "udf/hive/decimal.hpp"
#include "udf/hive/types.hpp"

// What the casts, operators and mathematical functions share.

template <>
inline constexpr trotter::Kind trotter::kind_of<trotter::Int128> = trotter::Kind::int128;

namespace trotter::hive {

/// `vector` as another type that has the same slots.
inline Vector retyped(Vector vector, Type type) {
  vector.type = type;
  return vector;
}

/// `map_rows` for a vector whose result has the slots of `type`.
template <class Function>
Vector map_values(const Vector& values, Type type, Arena& arena, Function&& function) {
  return retyped(map_rows(batch_of(values), arena, function), type);
}

/// Binds a lambda of one row to types that its signature cannot name, such as a DECIMAL's. It must not throw.
template <class Function>
BoundFunction bind_as(Type result, std::vector<Type> parameters, Function function) {
  return {.result = {.type = result},
          .kernel = [result, function](const Batch& arguments,
                                       Arena& arena) { return retyped(map_rows(arguments, arena, function), result); },
          .parameters = std::move(parameters),
          .cheap = true};
}

/// A core operation or a function of Pig's, bound to arguments of these types. Its kernel takes their slots.
BoundFunction bind_builtin(std::string_view name, const std::vector<Type>& parameters, std::optional<Type> target = {},
                           std::vector<std::string> options = {});

/// Marks an overload that never throws, and is quick.
Overload cheap(Overload overload);

/// The slot of a DECIMAL of that precision, if it has room for `digits`.
inline std::optional<Int128> decimal_slot(std::optional<Wide> digits, int precision) {
  return digits && fits(*digits, precision) ? std::optional{Int128{*digits}} : std::nullopt;
}

/// Requires `is_integral`.
inline int integer_bits(Type type) {
  return type == Meaning::int8 ? 8 : type == Meaning::int16 ? 16 : type == Kind::int32 ? 32 : 64;
}

/// A vector as `type`, which has the same slots, keeping only the low bits that a TINYINT or SMALLINT has.
Vector wrap_to(const Vector& integers, Type type, Arena& arena);

/// The DECIMAL that has just the digits of `value`.
Type tightest_type(Decimal value);

/// The value of a constant TINYINT, SMALLINT, INT or BIGINT that is not null.
std::optional<int64_t> constant_integer(const Argument& argument);

/// The type that an argument is taken in as a number: DOUBLE for text or a bare NULL. Throws Error for other types.
Type number_parameter(const Call& call, size_t index);

/// Throws Error: the function does not take arguments of these types. `wanted` says what it takes.
[[noreturn]] void refuse_arguments(const Call& call, std::string_view wanted);

}  // namespace trotter::hive
