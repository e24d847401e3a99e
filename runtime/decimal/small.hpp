#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "runtime/memory/arena.hpp"
#include "runtime/text/powers_of_ten.hpp"

namespace trotter::decimal {

/// A decimal whose digits fit in 64 bits, as those of money do: `units` / 10^`scale`. It is the quick way to the same
/// answers as Digits gives. What would not fit is `unfit`, and so is any result of that.
struct Small {
  static constexpr int32_t most_scale = 18;

  int64_t units = 0;
  int32_t scale = 0;

  static constexpr Small unfit() { return {.scale = most_scale + 1}; }
  [[nodiscard]] bool fits() const { return scale <= most_scale; }

  /// Unfit unless the text is an optional `-`, and digits among which there may be a point.
  static Small read(std::string_view text) {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative);
    if (text.empty() || text.size() > most_scale || text == ".") {
      return unfit();
    }
    const char* at = text.begin();
    int64_t units = 0;
    const auto take_digits = [&] {
      for (; at != text.end() && *at >= '0' && *at <= '9'; ++at) {
        units = units * 10 + (*at - '0');
      }
    };
    take_digits();
    at += at != text.end() && *at == '.';
    const auto scale = static_cast<int32_t>(text.end() - at);
    take_digits();
    return at == text.end() ? Small{negative ? -units : units, scale} : unfit();
  }

  [[nodiscard]] Small plus(Small other) const {
    Small sum{.scale = std::max(scale, other.scale)};
    const bool overflows = !sum.fits() || __builtin_mul_overflow(units, unit(sum.scale - scale), &sum.units) ||
                           __builtin_mul_overflow(other.units, unit(sum.scale - other.scale), &other.units) ||
                           __builtin_add_overflow(sum.units, other.units, &sum.units);
    return overflows ? unfit() : sum;
  }

  /// Requires that `other` came from `read`.
  [[nodiscard]] Small minus(Small other) const { return plus({-other.units, other.scale}); }

  [[nodiscard]] Small times(Small other) const {
    Small product{.scale = scale + other.scale};
    return __builtin_mul_overflow(units, other.units, &product.units) ? unfit() : product;
  }

  /// What Java prints. Requires that it fits.
  [[nodiscard]] std::string_view print(Arena& arena) const;

 private:
  static int64_t unit(int32_t scale) { return static_cast<int64_t>(whole_powers_of_ten[scale]); }
};

}  // namespace trotter::decimal
