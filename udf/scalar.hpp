#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "runtime/datetime.hpp"
#include "udf/registry.hpp"

// Turns a function of one row into a kernel. Its C++ signature gives its types, and a null argument gives null.
//
// Parameters and results: bool, int32_t, int64_t, float, double, DateTime, std::string_view (chararray), Bytes,
// BigIntegerText and BigDecimalText. A result may also be std::optional of one, to give null. A last parameter
// `Arena&` is not an argument: it is where new text goes. Returned text must be in that arena or in an argument.

namespace trotter {

template <Kind kind>
struct TextOf {
  std::string_view text;
};
using Bytes = TextOf<Kind::bytes>;
using BigIntegerText = TextOf<Kind::big_integer>;
using BigDecimalText = TextOf<Kind::big_decimal>;

template <class T>
constexpr Kind kind_of = T::not_a_slot_type;
template <>
inline constexpr Kind kind_of<bool> = Kind::boolean;
template <>
inline constexpr Kind kind_of<int32_t> = Kind::int32;
template <>
inline constexpr Kind kind_of<int64_t> = Kind::int64;
template <>
inline constexpr Kind kind_of<float> = Kind::float32;
template <>
inline constexpr Kind kind_of<double> = Kind::float64;
template <>
inline constexpr Kind kind_of<DateTime> = Kind::datetime;
template <>
inline constexpr Kind kind_of<std::string_view> = Kind::string;
template <Kind kind>
inline constexpr Kind kind_of<TextOf<kind>> = kind;
template <class T>
inline constexpr Kind kind_of<std::optional<T>> = kind_of<T>;

/// The type whose slot `T` is. A struct round a slot names its own with `static Type type()`.
template <class T>
Type type_of() {
  if constexpr (requires {
                  typename T::value_type;
                  T{}.has_value();
                }) {
    return type_of<typename T::value_type>();
  } else if constexpr (requires { T::type(); }) {
    return T::type();
  } else {
    return kind_of<T>;
  }
}

namespace detail {

template <class T>
struct SlotOf {
  using Slot = T;
};
template <class T>
struct SlotOf<std::optional<T>> {
  using Slot = T;
};

template <class Signature>
struct RowFunction;

template <class Result, class... Parameters>
struct RowFunction<std::function<Result(Parameters...)>> {
  using Slot = SlotOf<Result>::Slot;
  template <size_t index>
  using Parameter = std::remove_cvref_t<std::tuple_element_t<index, std::tuple<Parameters...>>>;
  static constexpr bool takes_arena = (std::is_same_v<Parameters, Arena&> || ...);
  using Indices = std::make_index_sequence<sizeof...(Parameters) - takes_arena>;

  template <size_t... index>
  static std::vector<Type> parameters(std::index_sequence<index...>) {
    return {type_of<Parameter<index>>()...};
  }

  template <class Function, size_t... index>
  static Vector run(Function& function, const Batch& arguments, Arena& arena, std::index_sequence<index...>) {
    const size_t rows = arguments.rows;
    const std::tuple columns{arguments[index].template values<Parameter<index>>()...};
    const uint8_t* skipped = any_nulls(arguments, arena);
    Slot* out = arena.allocate<Slot>(rows);
    uint8_t* nulls = std::is_same_v<Slot, Result> ? nullptr : arena.allocate<uint8_t>(rows);
    bool any_null = false;
    for (size_t row = 0; row < rows; ++row) {
      Result result{};
      if (!skipped || !skipped[row]) {
        if constexpr (takes_arena) {
          result = function(std::get<index>(columns)[row]..., arena);
        } else {
          result = function(std::get<index>(columns)[row]...);
        }
      }
      if constexpr (std::is_same_v<Slot, Result>) {
        out[row] = result;
      } else {
        out[row] = result.value_or(Slot{});
        nulls[row] = !result;
        any_null |= !result;
      }
    }
    return {.type = type_of<Slot>(), .size = rows, .data = out, .nulls = any_null ? nulls : skipped};
  }
};

template <class Function>
using RowFunctionOf = RowFunction<decltype(std::function{std::declval<Function>()})>;

template <auto function, class Result, class... Parameters>
auto as_lambda(Result (*)(Parameters...)) {
  return [](Parameters... arguments) { return function(arguments...); };
}

}  // namespace detail

/// Applies a lambda of one row to a batch, for kernels that choose between several.
template <class Function>
Vector map_rows(const Batch& arguments, Arena& arena, Function&& function) {
  using Row = detail::RowFunctionOf<std::remove_cvref_t<Function>>;
  return Row::run(function, arguments, arena, typename Row::Indices{});
}

/// Binds a lambda of one row. It may be `mutable` and capture state, such as a pattern that it compiled once.
template <class Function>
BoundFunction bind_rows(Function function) {
  using Row = detail::RowFunctionOf<Function>;
  return {.result = {.type = type_of<typename Row::Slot>()},
          .kernel = [function = std::move(function)](
                        const Batch& arguments, Arena& arena) mutable { return map_rows(arguments, arena, function); },
          .parameters = Row::parameters(typename Row::Indices{})};
}

/// The overload for a lambda of one row.
template <class Function>
Overload scalar(Function function) {
  using Row = detail::RowFunctionOf<Function>;
  return {.parameters = Row::parameters(typename Row::Indices{}),
          .bind = [function = std::move(function)](const Call&) { return bind_rows(function); }};
}

/// The overload for a plain function of one row: `scalar<trim_left>()`.
template <auto function>
Overload scalar() {
  return scalar(detail::as_lambda<function>(function));
}

}  // namespace trotter
