#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

// Numbers to and from text, as Java and Pig have them. `T` is int32_t, int64_t, float or double.
// Nothing here reads past the end of its text; runtime/text/plain_numbers.hpp has the quicker way for padded text.

namespace trotter {

/// Java's `Integer.parseInt`, `Long.parseLong`, `Float.parseFloat` or `Double.parseDouble`; nothing where they throw.
/// An integer is a sign and digits alone. The others may have spaces round them, and be `2.5f`, `0x1p3` or `NaN`.
template <class T>
std::optional<T> parse_java(std::string_view text);

/// Pig's cast of a bytearray. An integer is anything that reads as a double, less its fraction, if that is in range.
template <class T>
std::optional<T> number_from_bytes(std::string_view text);

/// Pig's cast of a chararray. It differs from that of a bytearray in taking no `L` after a long, and in giving the
/// least integer, not null, for one that is too low.
template <class T>
std::optional<T> number_from_string(std::string_view text);

/// `true` or `false`, in any case.
std::optional<bool> parse_boolean(std::string_view text);

/// The room that `print_number` needs. It may overwrite all of it.
constexpr size_t max_number_text = 48;

/// Writes Java's text for a number, and returns its end. Floats have the fewest digits that read back exactly, at
/// least one decimal, and outside 0.001 up to ten million an exponent: `3.0`, `1.0E7`, `9.9E-4`.
char* print_number(char* to, int32_t value);
char* print_number(char* to, int64_t value);
char* print_number(char* to, float value);
char* print_number(char* to, double value);

template <class T>
std::string number_text(T value) {
  char text[max_number_text];
  return {text, print_number(text, value)};
}

/// Java's cast between numbers. Integers wrap; a float saturates as an integer, and NaN gives 0.
template <class To, class From>
constexpr To java_cast(From value) {
  if constexpr (std::signed_integral<To> && std::floating_point<From>) {
    using Limits = std::numeric_limits<To>;
    constexpr auto least = static_cast<From>(Limits::min());
    if (value > least && value < -least) {
      return static_cast<To>(value);
    }
    return value > 0 ? Limits::max() : value < 0 ? Limits::min() : 0;
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace trotter
