#include "runtime/decimal/small.hpp"

#include <cstdlib>

#include "runtime/decimal/digits.hpp"
#include "runtime/text/number_text.hpp"

namespace trotter::decimal {

std::string_view Small::print(Arena& arena) const {
  const int64_t whole = units / unit(scale);
  const int64_t fraction = std::abs(units % unit(scale));
  char* start = arena.allocate(2 * max_number_text);
  *start = '-';
  char* end = print_number(start + (units < 0 && whole == 0), whole);
  if (scale > 0) {
    // The leading 1 keeps the fraction's zeros, and then gives way to the point.
    char* point = end;
    end = print_number(point, unit(scale) + fraction);
    *point = '.';
  }
  arena.trim(end);
  const bool may_need_exponent = whole == 0 && scale > 6;
  return may_need_exponent ? Digits::of({start, end}).print(arena) : std::string_view{start, end};
}

}  // namespace trotter::decimal
