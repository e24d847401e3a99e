#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "runtime/time/civil.hpp"
#include "runtime/time/maybe_number.hpp"

// The pieces that ISO text, patterns and periods are all made of.

namespace trotter {

/// Reads text from left to right. A read that gives nothing consumes nothing, except where it says so.
class FieldReader {
 public:
  explicit FieldReader(std::string_view text) : at_{text.data()}, end_{text.data() + text.size()} {}

  [[nodiscard]] bool done() const { return at_ == end_; }
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  [[nodiscard]] bool at_digit() const { return !done() && static_cast<unsigned>(*at_ - '0') < 10; }
  /// The bytes read since `earlier`, a copy of this reader.
  [[nodiscard]] size_t since(const FieldReader& earlier) const { return at_ - earlier.at_; }
  void advance(size_t bytes) { at_ += bytes; }

  /// Both of these ignore the case of ASCII letters.
  bool skip(char expected) {
    const bool found = !done() && (*at_ == expected || fold(*at_) == fold(expected));
    at_ += found;
    return found;
  }
  bool skip(std::string_view expected) {
    const bool found = std::ranges::equal(rest().substr(0, expected.size()), expected, {}, fold, fold);
    at_ += found ? expected.size() : 0;
    return found;
  }

  /// From one digit up to `most`, which is at most 18.
  MaybeNumber number(int most) {
    if (!at_digit()) {
      return std::nullopt;
    }
    const char* last = at_ + std::min<ptrdiff_t>(most, end_ - at_);
    int64_t value = 0;
    for (; at_ < last && static_cast<unsigned>(*at_ - '0') < 10; ++at_) {
      value = value * 10 + (*at_ - '0');
    }
    return value;
  }

  /// As `number`, after an optional sign, which it consumes in any event.
  MaybeNumber signed_number(int most) {
    const bool negative = !skip('+') && skip('-');
    const auto value = number(most);
    return value && negative ? -*value : value;
  }

  /// The digits after a decimal point, as that fraction of `unit` milliseconds.
  MaybeNumber fraction(int most, int64_t unit) {
    if (!at_digit()) {
      return std::nullopt;
    }
    // A fraction of a second needs no division, and only its first three digits count.
    if (unit == millis_per_second) {
      const char* start = at_;
      const int64_t digits = *number(std::min(most, 3));
      const int64_t millis = digits * (at_ - start == 3 ? 1 : at_ - start == 2 ? 10 : 100);
      number(most - 3);
      return millis;
    }
    int64_t tenths = 0;
    for (; most > 0 && at_digit(); --most, unit /= 10) {
      tenths += (*at_++ - '0') * unit;
    }
    return tenths / 10;
  }

  /// `Z`, `+05`, `-0800` or `+05:30`, perhaps with seconds, in milliseconds. It may consume text and give nothing.
  MaybeNumber offset() {
    if (skip('Z')) {
      return 0;
    }
    const bool negative = skip('-');
    const auto hours = negative || skip('+') ? two_digits(23) : std::nullopt;
    if (!hours) {
      return std::nullopt;
    }
    int64_t millis = *hours * millis_per_hour;
    const bool separated = rest().starts_with(':');
    for (const int64_t unit : {millis_per_minute, millis_per_second}) {
      if (!(separated ? skip(':') : at_digit())) {
        break;
      }
      const auto count = two_digits(59);
      if (!count || (unit == millis_per_second && at_digit())) {
        return std::nullopt;
      }
      millis += *count * unit;
    }
    return negative ? -millis : millis;
  }

 private:
  static constexpr char fold(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }

  MaybeNumber two_digits(int64_t greatest) {
    const char* start = at_;
    const auto value = number(2);
    return at_ - start == 2 && *value <= greatest ? value : std::nullopt;
  }

  const char* at_;
  const char* end_;
};

// Each writer returns the end of what it wrote.

/// Requires a value under 100.
inline char* write_two_digits(char* out, unsigned value) {
  static constexpr auto pairs = [] {
    std::array<char, 200> digits{};
    for (size_t i = 0; i < 100; ++i) {
      digits[2 * i] = static_cast<char>('0' + i / 10);
      digits[2 * i + 1] = static_cast<char>('0' + i % 10);
    }
    return digits;
  }();
  std::memcpy(out, &pairs[2 * size_t{value}], 2);
  return out + 2;
}

/// At least `width` digits, after the sign if there is one.
char* write_any_padded(char* out, int value, int width);

/// The same, and quick for the usual widths.
inline char* write_padded(char* out, int value, int width) {
  const auto digits = static_cast<unsigned>(value);
  if (width == 2 && digits < 100) {
    return write_two_digits(out, digits);
  }
  if (width == 3 && digits < 1000) {
    *out = static_cast<char>('0' + digits / 100);
    return write_two_digits(out + 1, digits % 100);
  }
  if (width == 4 && digits < 10'000) {
    return write_two_digits(write_two_digits(out, digits / 100), digits % 100);
  }
  return write_any_padded(out, value, width);
}

/// `+05:30`, or `+0530` if not `separated`. Seconds are dropped.
char* write_offset(char* out, int64_t offset_millis, bool separated);

}  // namespace trotter
