#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/memory/arena.hpp"

namespace trotter::decimal {

/// A decimal's text, taken apart. Its value is the digits of `head` and then `tail`, divided by 10^`scale`.
/// They have no leading zeros, so zero has no digits.
struct Digits {
  bool negative = false;
  std::string_view head;
  std::string_view tail;
  int64_t scale = 0;

  /// Nothing unless Java's BigDecimal reads the text.
  static std::optional<Digits> read(std::string_view text);
  /// Requires text that it reads.
  static Digits of(std::string_view number) { return read(number).value(); }

  [[nodiscard]] int64_t count() const { return std::ssize(head) + std::ssize(tail); }
  /// Where the point is, counted from the first digit: 3 for 123.4, and -1 for 0.01.
  [[nodiscard]] int64_t point() const { return count() - scale; }
  /// A digit as 0 to 9, and 0 past the last.
  [[nodiscard]] int operator[](size_t index) const {
    if (index < head.size()) {
      return head[index] - '0';
    }
    return index - head.size() < tail.size() ? tail[index - head.size()] - '0' : 0;
  }

  /// What Java prints. Throws Error if the scale does not fit in 32 bits.
  [[nodiscard]] std::string_view print(Arena& arena) const;
};

/// -1, 0 or 1, going by the digits alone, as if both had the point before the first.
int compare_digits(const Digits& a, const Digits& b);

}  // namespace trotter::decimal
