#include "udf/string/format_number.hpp"

#include <algorithm>
#include <charconv>

#include "udf/string/digits.hpp"

namespace trotter {
namespace {

/// Writes `whole` digits, then the point, then `decimals` more.
void append_places(const Digits& digits, int64_t whole, int64_t decimals, const FormatSpecifier& specifier,
                   ByteBuffer& out) {
  const bool grouped = specifier.has(',');
  for (int64_t place = std::min<int64_t>(whole - 1, 0); place < whole; ++place) {
    if (grouped && place > 0 && (whole - place) % 3 == 0) {
      out.append(',');
    }
    out.append(digits.at(place));
  }
  if (decimals > 0 || specifier.has('#')) {
    out.append('.');
  }
  for (int64_t place = whole; place < whole + decimals; ++place) {
    out.append(digits.at(place));
  }
}

void append_magnitude(const FormatSpecifier& specifier, Digits digits, ByteBuffer& out) {
  const char conversion = specifier.conversion;
  const int64_t precision = conversion == 'd' ? 0 : specifier.precision.value_or(6);
  if (conversion == 'd' || conversion == 'f') {
    digits.keep(digits.point() + precision);
    append_places(digits, digits.point(), precision, specifier, out);
    return;
  }
  const int64_t significant = conversion == 'e' ? precision + 1 : std::max<int64_t>(precision, 1);
  digits.keep(significant);
  const int64_t exponent = digits.point() - 1;
  if (conversion == 'g' && exponent >= -4 && exponent < significant) {
    append_places(digits, digits.point(), significant - digits.point(), specifier, out);
    return;
  }
  append_places(digits, 1, significant - 1, specifier, out);
  out.append(exponent < 0 ? "e-" : "e+");
  out.append(std::abs(exponent) < 10 ? "0" : "");
  char* const room = out.reserve(20);
  out.commit(std::to_chars(room, room + 20, std::abs(exponent)).ptr);
}

void pad_with_zeros(const FormatSpecifier& specifier, size_t start, size_t digits_start, ByteBuffer& out) {
  if (const size_t size = out.size() - start; specifier.has('0') && size < specifier.width) {
    insert_filler(digits_start, specifier.width - size, '0', out);
  }
}

}  // namespace

void append_formatted_decimal(const FormatSpecifier& specifier, std::string_view number, ByteBuffer& out) {
  if (number == "NaN") {
    out.append(number);
    return;
  }
  const size_t start = out.size();
  const bool negative = number.starts_with('-');
  const bool bracketed = negative && specifier.has('(');
  number.remove_prefix(negative);
  out.append(bracketed ? "(" : negative ? "-" : specifier.has('+') ? "+" : specifier.has(' ') ? " " : "");
  const size_t digits_start = out.size();
  const bool finite = number != "Infinity";
  if (finite) {
    append_magnitude(specifier, Digits{number}, out);
  } else {
    out.append(number);
  }
  out.append(bracketed ? ")" : "");
  if (finite) {
    pad_with_zeros(specifier, start, digits_start, out);
  }
}

void append_formatted_bits(const FormatSpecifier& specifier, uint64_t bits, ByteBuffer& out) {
  const size_t start = out.size();
  const bool octal = specifier.conversion == 'o';
  out.append(!specifier.has('#') ? "" : octal ? "0" : "0x");
  const size_t digits_start = out.size();
  char* const room = out.reserve(22);
  out.commit(std::to_chars(room, room + 22, bits, octal ? 8 : 16).ptr);
  pad_with_zeros(specifier, start, digits_start, out);
}

void insert_filler(size_t position, size_t count, char filler, ByteBuffer& out) {
  char* const end = out.reserve(count);
  std::copy_backward(out.data() + position, end, end + count);
  std::fill_n(out.data() + position, count, filler);
  out.commit(end + count);
}

}  // namespace trotter
