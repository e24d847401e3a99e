#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/memory/byte_buffer.hpp"
#include "runtime/time/zone.hpp"
#include "runtime/vector/vector.hpp"

namespace trotter {

/// One `%...` of a format.
struct FormatSpecifier {
  /// As it was written.
  std::string source;
  std::string flags;
  size_t argument = 0;
  size_t width = 0;
  std::optional<int> precision;
  /// In lower case.
  char conversion = 0;
  bool upper_case = false;
  /// The letter after `t`.
  char time_field = 0;

  [[nodiscard]] bool has(char flag) const {
    return std::ranges::any_of(flags, [flag](char each) { return each == flag; });
  }
};

/// A parsed format of java.util.Formatter, in an English locale. It lacks `%a` and `%h`.
class JavaFormat {
 public:
  /// Throws Error if the format is malformed.
  explicit JavaFormat(std::string_view format);

  [[nodiscard]] bool shows_times() const;

  /// Appends the text for one row, in which a null shows as `null`. `%t` shows times in `zone`.
  /// Throws Error if an argument is missing, or does not fit its conversion.
  void append(std::span<const Vector> arguments, size_t row, Zone zone, ByteBuffer& out, Arena& scratch) const;

 private:
  /// The plain text before each specifier, and after the last.
  std::vector<std::string> texts_;
  std::vector<FormatSpecifier> specifiers_;
};

}  // namespace trotter
