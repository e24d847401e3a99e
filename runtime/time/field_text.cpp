#include "runtime/time/field_text.hpp"

#include <charconv>
#include <cstdlib>

namespace trotter {

char* write_any_padded(char* out, int value, int width) {
  if (value < 0) {
    *out++ = '-';
  }
  std::array<char, 10> digits{};
  char* end = std::to_chars(digits.begin(), digits.end(), std::abs(value)).ptr;
  return std::copy(digits.begin(), end, std::fill_n(out, width - (end - digits.begin()), '0'));
}

char* write_offset(char* out, int64_t offset_millis, bool separated) {
  const auto minutes = static_cast<unsigned>(std::abs(offset_millis) / millis_per_minute);
  *out++ = offset_millis < 0 ? '-' : '+';
  out = write_two_digits(out, minutes / 60);
  if (separated) {
    *out++ = ':';
  }
  return write_two_digits(out, minutes % 60);
}

}  // namespace trotter
