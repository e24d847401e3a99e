#include "udf/hive/scalar/decimal_format.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/time/civil.hpp"
#include "udf/string/digits.hpp"

namespace trotter::hive {
namespace {

using Text = std::string_view;

constexpr Text layout_characters = "#0,.";

Text take_run(Text& rest, Text characters) {
  const Text run = rest.substr(0, rest.find_first_not_of(characters));
  rest.remove_prefix(run.size());
  return run;
}

bool take(Text& rest, Text prefix) {
  const bool found = rest.starts_with(prefix);
  rest.remove_prefix(found ? prefix.size() : 0);
  return found;
}

}  // namespace

DecimalFormat::DecimalFormat(Text pattern) {
  Text rest = pattern;
  positive_.prefix = take_affix(rest);
  const bool well_formed = read_layout(take_run(rest, layout_characters));
  exponent_digits_ = rest.starts_with("E0") && take(rest, "E") ? std::ssize(take_run(rest, "0")) : 0;
  positive_.suffix = take_affix(rest);
  negative_ = positive_;
  if (take(rest, ";") && !rest.empty()) {
    negative_.prefix = take_affix(rest);
    take_run(rest, "#0,.E");
    negative_.suffix = take_affix(rest);
  }
  if (negative_ == positive_) {
    negative_.prefix.insert(0, 1, '-');
  }
  if (!well_formed || !rest.empty()) {
    throw Error{Diagnostic{.message = fmt::format("{} is not a pattern for numbers", quote(pattern)),
                           .hint = "one looks like '#,##0.00'"}};
  }
}

std::string DecimalFormat::take_affix(Text& rest) {
  std::string affix;
  for (bool quoted = false; !rest.empty() && (quoted || (rest[0] != ';' && !layout_characters.contains(rest[0])));) {
    if (take(rest, "''")) {
      affix += '\'';
    } else if (take(rest, "'")) {
      quoted = !quoted;
    } else if (!quoted && take(rest, "¤")) {
      affix += take(rest, "¤") ? "USD" : "$";
    } else {
      shift_ = quoted ? shift_ : rest[0] == '%' ? 2 : rest.starts_with("‰") ? 3 : shift_;
      affix += rest[0];
      rest.remove_prefix(1);
    }
  }
  return affix;
}

bool DecimalFormat::read_layout(Text layout) {
  const Text whole = layout.substr(0, layout.find('.'));
  const bool has_point = whole.size() < layout.size();
  Text fraction = layout.substr(whole.size() + has_point);
  least_whole_ = std::ranges::count(whole, '0');
  most_whole_ = least_whole_ + std::ranges::count(whole, '#');
  group_ = whole.contains(',') ? static_cast<int64_t>(whole.size() - whole.rfind(',') - 1) : 0;
  most_decimals_ = std::ssize(fraction);
  least_decimals_ = std::ssize(take_run(fraction, "0"));
  always_point_ = has_point && (whole.empty() || most_decimals_ == 0);
  if (has_point && !layout.contains('0')) {
    // The digit next to the point is then always shown.
    (whole.empty() ? least_decimals_ : least_whole_) = 1;
  }
  return most_whole_ + most_decimals_ > 0 && fraction.find_first_not_of('#') == Text::npos && !whole.ends_with(',') &&
         whole.find('#', whole.find('0')) == Text::npos;
}

int64_t DecimalFormat::whole_places(const Digits& digits) const {
  if (exponent_digits_ == 0) {
    return digits.size() == 0 ? 0 : digits.point();
  }
  // With optional digits before the point, the exponent is a multiple of how many there may be.
  return most_whole_ > std::max<int64_t>(least_whole_, 1) ? floor_remainder(digits.point() - 1, most_whole_) + 1
                                                          : least_whole_;
}

int64_t DecimalFormat::kept_digits(const Digits& digits) const {
  return (exponent_digits_ == 0 ? digits.point() : most_whole_) + most_decimals_;
}

void DecimalFormat::append_digits(Digits digits, bool negative, ByteBuffer& out) const {
  const Affixes& affixes = negative ? negative_ : positive_;
  out.append(affixes.prefix);
  digits.keep(kept_digits(digits), true);
  const int64_t whole = whole_places(digits);
  const int64_t decimals = std::max(digits.size() - whole, least_decimals_);
  const int64_t shown = std::max({whole, exponent_digits_ == 0 ? least_whole_ : 0, int64_t{decimals == 0}});
  for (int64_t left = shown; left > 0; --left) {
    out.append(digits.at(whole - left));
    out.append(group_ > 0 && left > 1 && (left - 1) % group_ == 0 ? "," : "");
  }
  out.append(decimals > 0 || always_point_ ? "." : "");
  for (int64_t place = whole; place < whole + decimals; ++place) {
    out.append(digits.at(place));
  }
  if (exponent_digits_ > 0) {
    const int64_t exponent = digits.size() == 0 ? 0 : digits.point() - whole;
    out.append(fmt::format("E{}{:0{}}", exponent < 0 ? "-" : "", std::abs(exponent), exponent_digits_));
  }
  out.append(affixes.suffix);
}

void DecimalFormat::append(double number, ByteBuffer& out) const {
  const bool negative = std::signbit(number);
  const double magnitude = std::abs(number) * (shift_ == 0 ? 1 : shift_ == 2 ? 100 : 1000);
  if (!std::isfinite(magnitude)) {
    const Affixes& affixes = negative ? negative_ : positive_;
    out.append(std::isnan(number) ? "\uFFFD" : affixes.prefix + "∞" + affixes.suffix);
    return;
  }
  char text[max_number_text];
  const Digits shortest{Text{text, print_number(text, magnitude)}};
  // What prints as a half may be a little more or less.
  append_digits(shortest.is_tie(kept_digits(shortest)) ? Digits{fmt::format("{:.60E}", magnitude)} : shortest, negative,
                out);
}

void DecimalFormat::append(Text number, ByteBuffer& out) const {
  const bool negative = take(number, "-");
  Digits digits{number};
  digits.shift(shift_);
  append_digits(std::move(digits), negative, out);
}

}  // namespace trotter::hive
