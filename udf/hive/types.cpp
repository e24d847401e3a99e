#include "udf/hive/types.hpp"

#include <algorithm>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/text/script_text.hpp"
#include "udf/hive/kernels.hpp"

namespace trotter::hive {
namespace {

/// Each converts unasked to those after it.
enum class Rank : uint8_t { tinyint, smallint, integer, bigint, decimal, single, real, not_a_number };

Rank rank_of(Type type) {
  switch (type.meaning()) {
    case Meaning::int8: return Rank::tinyint;
    case Meaning::int16: return Rank::smallint;
    case Meaning::decimal: return Rank::decimal;
    case Meaning::plain: break;
    default: return Rank::not_a_number;
  }
  switch (type.kind()) {
    case Kind::int32: return Rank::integer;
    case Kind::int64: return Rank::bigint;
    case Kind::float32: return Rank::single;
    case Kind::float64: return Rank::real;
    default: return Rank::not_a_number;
  }
}

/// Past 38 digits it is the fraction that gives way.
Type wider_number(Type a, Type b) {
  const Type wider = rank_of(a) < rank_of(b) ? b : a;
  if (wider != Meaning::decimal) {
    return wider;
  }
  a = as_decimal(a);
  b = as_decimal(b);
  const int whole = std::max(a.precision() - a.scale(), b.precision() - b.scale());
  const int scale = std::min(std::max(a.scale(), b.scale()), max_precision - whole);
  return decimal_type(whole + scale, scale);
}

Type wider_text(Type a, Type b) {
  return a.meaning() != b.meaning() ? Kind::string : a.precision() < b.precision() ? b : a;
}

using Mixer = std::optional<Type> (*)(Type, Type);

std::optional<Type> mix_members(Type a, Type b, Mixer mix) {
  if (a.kind() != b.kind() || a.meaning() != b.meaning() || a.fields().size() != b.fields().size()) {
    return std::nullopt;
  }
  std::vector<Field> fields;
  std::vector<Type> types;
  for (size_t i = 0; i < a.fields().size(); ++i) {
    const auto type = mix(a.fields()[i].type, b.fields()[i].type);
    if (!type) {
      return std::nullopt;
    }
    fields.push_back({a.fields()[i].name, *type});
    types.push_back(*type);
  }
  if (a == Kind::map) {
    return Type::map(types[0].fields()[1].type, types[0].fields()[0].type);
  }
  if (a == Meaning::tagged_union) {
    return Type::tagged_union({types.begin() + 1, types.end()});
  }
  return a == Kind::list ? Type::array(types[0]) : Type::tuple(std::move(fields));
}

/// The mixes that every context agrees on. `mix` is for the members of collections.
std::optional<Type> mix_alike(Type a, Type b, Mixer mix) {
  if (a == b || b == Meaning::null) {
    return a;
  }
  if (a == Meaning::null) {
    return b;
  }
  if (a.is_nested() || b.is_nested()) {
    return mix_members(a, b, mix);
  }
  if (is_numeric(a) && is_numeric(b)) {
    return wider_number(a, b);
  }
  if (is_text(a) && is_text(b)) {
    return wider_text(a, b);
  }
  return is_time(a) && is_time(b) ? std::optional{Type::of(Meaning::timestamp)} : std::nullopt;
}

/// What Hive's functions convert themselves, though it does not count as implicit.
std::optional<size_t> lenient_cost(Type from, Type to) {
  constexpr size_t base = 100;
  if (from.is_nested() || to.is_nested()) {
    return std::nullopt;
  }
  if ((is_time(from) && is_time(to)) || (is_integral(from) && is_integral(to))) {
    return base + (max_precision - as_decimal(to).precision());
  }
  if (is_text(from) && (is_time(to) || is_integral(to) || to == Meaning::binary)) {
    return 2 * base + (to == Meaning::date || to == Kind::int32);
  }
  return is_text(to) ? std::optional{3 * base} : std::nullopt;
}

std::optional<size_t> implicit_cost(Type from, Type to) {
  if (from.shape() == to.shape()) {
    return 0;
  }
  if (from == Meaning::null || (is_text(from) && is_text(to))) {
    return 1;
  }
  if (is_numeric(from) && is_numeric(to) && rank_of(from) <= rank_of(to)) {
    // A FLOAT would lose digits that a DOUBLE keeps.
    return to == Kind::float32 ? 8 : 1 + static_cast<size_t>(rank_of(to)) - static_cast<size_t>(rank_of(from));
  }
  if (from == Meaning::date && to == Meaning::timestamp) {
    return 1;
  }
  if ((is_text(from) && to == Kind::float64) || ((is_numeric(from) || is_time(from)) && is_text(to))) {
    return 10;
  }
  const auto mixed = from.is_nested() ? hive::common_type(from, to) : std::nullopt;
  return mixed && mixed->shape() == to.shape() ? std::optional{1UZ} : std::nullopt;
}

std::optional<Value> integer_literal(std::string_view digits, Type type) {
  const auto value = parse_java<int64_t>(digits);
  const int bits = integer_bits(type);
  if (!value || *value << (64 - bits) >> (64 - bits) != *value) {
    return std::nullopt;
  }
  return bits == 64 ? Value::of(type, *value) : Value::of(type, static_cast<int32_t>(*value));
}

/// It keeps as many decimals as fit, less the zeros that end them.
std::optional<Value> decimal_literal(std::string_view text) {
  for (int scale = max_precision; scale >= 0; --scale) {
    if (const auto digits = parse_decimal(text, scale)) {
      const Decimal value = without_trailing_zeros({*digits, scale});
      return Value::of(tightest_type(value), Int128{value.digits});
    }
  }
  return std::nullopt;
}

std::optional<Value> double_literal(std::string_view text) {
  return parse_java<double>(text).transform([](double value) { return Value::of(Kind::float64, value); });
}

std::optional<Value> plain_literal(std::string_view text) {
  if (text.find_first_of("eE") != std::string_view::npos) {
    return double_literal(text);
  }
  return integer_literal(text, Kind::int32)
      .or_else([&] { return integer_literal(text, Kind::int64); })
      .or_else([&] { return decimal_literal(text); })
      .or_else([&] { return double_literal(text); });
}

}  // namespace

bool is_integral(Type type) {
  return rank_of(type) <= Rank::bigint;
}

bool is_numeric(Type type) {
  return rank_of(type) != Rank::not_a_number;
}

Type as_decimal(Type type) {
  switch (rank_of(type)) {
    case Rank::tinyint: return decimal_type(3);
    case Rank::smallint: return decimal_type(5);
    case Rank::integer: return decimal_type(10);
    case Rank::bigint: return decimal_type(19);
    case Rank::decimal: return type;
    case Rank::single: return decimal_type(14, 7);
    case Rank::real: return decimal_type(30, 15);
    default: return type == Meaning::null ? decimal_type(1) : decimal_type(max_precision, 18);
  }
}

bool converts_implicitly(Type from, Type to) {
  return implicit_cost(from, to).has_value();
}

std::optional<size_t> conversion_cost(Type from, Type to) {
  return implicit_cost(from, to).or_else([&] { return lenient_cost(from, to); });
}

std::optional<Type> comparison_type(Type a, Type b) {
  if (const auto alike = mix_alike(a, b, comparison_type)) {
    return alike;
  }
  const auto reads_text = [](Type type) { return is_time(type) || is_interval(type); };
  if ((is_text(a) && reads_text(b)) || (is_text(b) && reads_text(a))) {
    return is_text(a) ? b : a;
  }
  const auto has_number = [](Type type) {
    return is_numeric(type) || is_text(type) || type == Meaning::timestamp || type == Kind::boolean;
  };
  return has_number(a) && has_number(b) ? std::optional<Type>{Kind::float64} : std::nullopt;
}

std::optional<Type> common_type(Type a, Type b) {
  if (const auto alike = mix_alike(a, b, hive::common_type)) {
    return alike;
  }
  const Type other = is_text(a) ? b : a;
  const bool as_text = (is_text(a) || is_text(b)) && (is_numeric(other) || is_time(other));
  return as_text ? std::optional<Type>{Kind::string} : std::nullopt;
}

std::optional<Type> union_type(Type a, Type b) {
  return hive::common_type(a, b);
}

std::optional<Type> arithmetic_type(Type a, Type b) {
  const auto as_number = [](Type type) { return is_text(type) || type == Meaning::null ? Kind::float64 : type; };
  const Type left = as_number(a);
  const Type right = as_number(b);
  return is_numeric(left) && is_numeric(right) ? std::optional{wider_number(left, right)} : std::nullopt;
}

Value number_literal(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_last_of("0123456789.") + 1);
  const std::string suffix = script_text::to_lower(text.substr(digits.size()));
  const auto value = suffix.empty()   ? plain_literal(digits)
                     : suffix == "y"  ? integer_literal(digits, Type::of(Meaning::int8))
                     : suffix == "s"  ? integer_literal(digits, Type::of(Meaning::int16))
                     : suffix == "l"  ? integer_literal(digits, Kind::int64)
                     : suffix == "bd" ? decimal_literal(digits)
                     : suffix == "d"  ? double_literal(digits)
                                      : std::nullopt;
  if (!value) {
    fail("the number {} does not fit its type", text);
  }
  return *value;
}

}  // namespace trotter::hive
