#include "runtime/decimal/digits.hpp"

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"

namespace trotter::decimal {
namespace {

std::string_view take_digits(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char character) { return character < '0' || character > '9'; });
  const std::string_view digits{text.begin(), end};
  text.remove_prefix(digits.size());
  return digits;
}

bool take(std::string_view& text, char character) {
  const bool found = text.starts_with(character);
  text.remove_prefix(found);
  return found;
}

void drop_leading_zeros(std::string_view& digits) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
}

}  // namespace

std::optional<Digits> Digits::read(std::string_view text) {
  Digits number;
  number.negative = !take(text, '+') && take(text, '-');
  number.head = take_digits(text);
  if (take(text, '.')) {
    number.tail = take_digits(text);
  }
  const auto exponent = text.empty()                         ? 0
                        : take(text, 'E') || take(text, 'e') ? parse_java<int64_t>(text)
                                                             : std::nullopt;
  if (number.count() == 0 || !exponent || __builtin_sub_overflow(std::ssize(number.tail), *exponent, &number.scale) ||
      !std::in_range<int32_t>(number.scale)) {
    return std::nullopt;
  }
  drop_leading_zeros(number.head);
  if (number.head.empty()) {
    drop_leading_zeros(number.tail);
  }
  return number;
}

std::string_view Digits::print(Arena& arena) const {
  if (!std::in_range<int32_t>(scale)) {
    fail("a bigdecimal's exponent is out of range");
  }
  const int64_t digits = std::max<int64_t>(count(), 1);
  const int64_t exponent = digits - 1 - scale;
  const bool plain = scale >= 0 && exponent >= -6;
  const int64_t before_point = plain ? digits - scale : 1;

  char* start = arena.allocate(digits + 16 + max_number_text);
  char* out = start;
  if (negative && count() != 0) {
    *out++ = '-';
  }
  if (before_point <= 0) {
    out = std::copy_n("0.00000", 2 - before_point, out);
  }
  for (int64_t index = 0; index < digits; ++index) {
    if (index == before_point && index != 0) {
      *out++ = '.';
    }
    *out++ = static_cast<char>('0' + (*this)[index]);
  }
  if (!plain) {
    out = print_number(std::copy_n("E+", exponent < 0 ? 1 : 2, out), exponent);
  }
  arena.trim(out);
  return {start, out};
}

int compare_digits(const Digits& a, const Digits& b) {
  for (int64_t index = 0; index < std::max(a.count(), b.count()); ++index) {
    if (a[index] != b[index]) {
      return a[index] < b[index] ? -1 : 1;
    }
  }
  return 0;
}

}  // namespace trotter::decimal
