#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/type.hpp"
#include "runtime/vector/value.hpp"

// Hive's types: their names, and which of them mix. The type of a bare NULL, `void`, converts to any other.

namespace trotter::hive {

constexpr int max_precision = 38;
constexpr int max_char_length = 255;
constexpr int max_varchar_length = 65'535;

/// These three throw Error if Hive does not allow the numbers.
Type decimal_type(int precision = 10, int scale = 0);
Type char_type(int length);
Type varchar_type(int length);

/// Reads a name as the catalog holds it, in any case: `int`, `decimal(5, 2)`, `map<string,struct<a:int>>`,
/// `interval_day_time`. Field names keep their case. Throws Error if it is not one.
Type parse_type(std::string_view name);
/// As DESCRIBE prints it, and as `parse_type` reads it.
std::string type_name(Type type);

/// TINYINT, SMALLINT, INT or BIGINT.
bool is_integral(Type type);
/// Those, FLOAT, DOUBLE or DECIMAL.
bool is_numeric(Type type);
/// STRING, CHAR or VARCHAR.
inline bool is_text(Type type) {
  return type == Kind::string;
}
/// DATE or TIMESTAMP.
inline bool is_time(Type type) {
  return type == Meaning::date || type == Meaning::timestamp;
}
inline bool is_interval(Type type) {
  return type == Meaning::months || type == Meaning::nanoseconds;
}
/// A tuple that is not a union.
inline bool is_struct(Type type) {
  return type == Kind::tuple && type != Meaning::tagged_union;
}
/// Whether `type` is the plain one of that kind: INT is, but TINYINT and DATE are not.
inline bool is_plain(Type type, Kind kind) {
  return type == kind && type == Meaning::plain;
}

/// The DECIMAL that holds any value of a type: INT gives (10,0), and STRING gives (38,18).
Type as_decimal(Type type);

/// Whether Hive passes a `from` to a function that takes a `to`.
bool converts_implicitly(Type from, Type to);
/// How unwillingly it does, or nothing if it does not. This is the registry's Coercion::cost.
std::optional<size_t> conversion_cost(Type from, Type to);

// Each of these gives nothing if the two types do not mix.

/// What both sides of `=`, `<`, IN or a join are cast to. A number and a string give DOUBLE.
std::optional<Type> comparison_type(Type a, Type b);
/// What the branches of IF, CASE and COALESCE, or the items of `array`, are cast to. A number and a string give STRING.
std::optional<Type> common_type(Type a, Type b);
/// The type of a column of a UNION.
std::optional<Type> union_type(Type a, Type b);
/// The wider of two numbers, where a string or a bare NULL counts as a DOUBLE. Each operator then has its own rule for
/// DECIMAL.
std::optional<Type> arithmetic_type(Type a, Type b);

/// A number as a script writes it: `7`, `3000000000`, `7Y`, `7S`, `7L`, `12.34`, `1e3`, `2.5D`, `2.5BD`. It has no
/// sign. Throws Error if it does not fit the type that its suffix names.
Value number_literal(std::string_view text);

}  // namespace trotter::hive
