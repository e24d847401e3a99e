#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/vector/vector.hpp"
#include "udf/scalar.hpp"

// Kernels with no branch for nulls, which the compiler can vectorise. Unlike `map_rows` they call the function on null
// rows too, so it must be safe for any slot. A null boolean may hold any byte, so booleans are read as bytes.

namespace trotter {

template <class T>
using RawSlot = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

/// It points to `vector`, which must outlive it.
inline Batch batch_of(const Vector& vector) {
  return {{&vector, 1}, vector.size};
}

namespace detail {

template <class Result, class Function, class... Slots>
void fill_rows(Result* __restrict out, size_t rows, Function function, const Slots* __restrict... columns) {
  for (size_t row = 0; row < rows; ++row) {
    out[row] = function(columns[row]...);
  }
}

template <class Function, class... Slots>
Vector map_columns(size_t rows, const uint8_t* nulls, Arena& arena, Function function, const Slots*... columns) {
  using Result = std::invoke_result_t<Function, Slots...>;
  auto* out = arena.allocate<Result>(rows);
  fill_rows(out, rows, function, columns...);
  return {.type = kind_of<Result>, .size = rows, .data = out, .nulls = nulls};
}

}  // namespace detail

/// `function(slot)` for a vector of `T`.
template <class T, class Function>
Vector map_every_row(const Vector& vector, Arena& arena, Function function) {
  return detail::map_columns(vector.size, vector.nulls, arena, function, vector.values<RawSlot<T>>());
}

/// `function(left slot, right slot)` for two vectors of `T`, and null where either is.
template <class T, class Function>
Vector map_every_pair(const Batch& pair, Arena& arena, Function function) {
  return detail::map_columns(pair.rows, any_nulls(pair, arena), arena, function, pair[0].values<RawSlot<T>>(),
                             pair[1].values<RawSlot<T>>());
}

}  // namespace trotter
