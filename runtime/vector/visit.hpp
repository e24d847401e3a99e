#pragma once

#include <cstdint>

#include "runtime/datetime.hpp"
#include "runtime/type.hpp"

// From a kind to the C++ type of its slots: `visit_number(kind, [&]<class T> { ... })`.

namespace trotter {

/// int, long, float or double.
constexpr bool is_machine_number(Kind kind) {
  return kind >= Kind::int32 && kind <= Kind::float64;
}

constexpr bool is_big_number(Kind kind) {
  return kind == Kind::big_integer || kind == Kind::big_decimal;
}

/// Its slot is the whole value.
constexpr bool is_fixed(Kind kind) {
  return kind <= Kind::datetime;
}

/// Its slot is the text that it prints as.
constexpr bool is_plain_text(Kind kind) {
  return kind >= Kind::string && kind <= Kind::big_decimal;
}

/// Requires `is_machine_number`.
template <class Visitor>
decltype(auto) visit_number(Kind kind, Visitor&& visitor) {
  switch (kind) {
    case Kind::int32: return visitor.template operator()<int32_t>();
    case Kind::int64: return visitor.template operator()<int64_t>();
    case Kind::float32: return visitor.template operator()<float>();
    default: return visitor.template operator()<double>();
  }
}

/// Requires `is_fixed`.
template <class Visitor>
decltype(auto) visit_fixed(Kind kind, Visitor&& visitor) {
  switch (kind) {
    case Kind::boolean: return visitor.template operator()<bool>();
    case Kind::datetime: return visitor.template operator()<DateTime>();
    default: return visit_number(kind, visitor);
  }
}

}  // namespace trotter
