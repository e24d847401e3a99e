#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/memory/byte_buffer.hpp"

namespace trotter {
class Digits;
}

namespace trotter::hive {

/// A pattern of java.text.DecimalFormat, such as `#,##0.00` or `0.0%;(0.0%)`, in an English locale. Halves go to even.
class DecimalFormat {
 public:
  /// Throws Error if the pattern is malformed.
  explicit DecimalFormat(std::string_view pattern);

  /// Sets how many decimals are always shown.
  void fix_decimals(int64_t count) { least_decimals_ = most_decimals_ = count; }

  void append(double number, ByteBuffer& out) const;
  /// `number` is decimal text, such as `-12.50`.
  void append(std::string_view number, ByteBuffer& out) const;

 private:
  struct Affixes {
    std::string prefix;
    std::string suffix;

    bool operator==(const Affixes&) const = default;
  };

  std::string take_affix(std::string_view& rest);
  /// False if it is malformed.
  bool read_layout(std::string_view layout);
  [[nodiscard]] int64_t whole_places(const Digits& digits) const;
  [[nodiscard]] int64_t kept_digits(const Digits& digits) const;
  void append_digits(Digits digits, bool negative, ByteBuffer& out) const;

  Affixes positive_;
  Affixes negative_;
  int64_t least_whole_ = 0;
  int64_t most_whole_ = 0;
  int64_t least_decimals_ = 0;
  int64_t most_decimals_ = 0;
  int64_t group_ = 0;
  int64_t exponent_digits_ = 0;
  /// The power of ten that a per cent or per mille sign multiplies by.
  int64_t shift_ = 0;
  bool always_point_ = false;
};

}  // namespace trotter::hive
