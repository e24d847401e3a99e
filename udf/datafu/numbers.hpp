#pragma once

#include <cstddef>
#include <string_view>

#include "udf/function.hpp"

// The numbers that DataFu's statistics and samplers are given. All of these throw Error, naming the function.

namespace trotter {

/// Requires that the constructor was given from `least` to `most` arguments.
void check_option_count(const Call& call, size_t least, size_t most);
/// A constructor argument from 0 to 1.
double fraction_option(const Call& call, size_t index);

/// Requires a number or a bytearray, and gives `type`.
Type number_parameter(const Call& call, size_t index, Type type);
/// The `bag_parameter` for a first argument whose tuples have a number or a bytearray at `position`.
Type number_bag_parameter(const Call& call, size_t position);

[[noreturn]] void refuse_null_number(std::string_view function);

/// A slot that must not be null.
template <class T>
T required_number(const Vector& numbers, size_t row, std::string_view function) {
  if (numbers.is_null(row)) [[unlikely]] {
    refuse_null_number(function);
  }
  return numbers.values<T>()[row];
}

}  // namespace trotter
