#include "udf/hive/text_reading.hpp"

#include <algorithm>
#include <cctype>
#include <limits>

#include "runtime/memory/bytes.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/text/utf8.hpp"
#include "udf/core/cast_parts.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/time_text.hpp"
#include "udf/hive/value_text.hpp"
#include "udf/string/digest.hpp"
#include "udf/string/text_kernel.hpp"

namespace trotter::hive {
namespace {

/// A fraction is cut off, but an exponent or a space makes it no integer.
template <class T>
std::optional<T> parse_integer(std::string_view text) {
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  if (fraction.find_first_not_of("0123456789") != std::string_view::npos) {
    return std::nullopt;
  }
  const bool no_digits = whole.empty() || whole == "-" || whole == "+";
  return no_digits && !fraction.empty() ? 0 : parse_java<T>(whole);
}

Vector read_small_integers(const Vector& text, Type type, Arena& arena) {
  const Vector integers = casts::read_numbers<int32_t>(text, parse_integer<int32_t>, arena);
  if (type == Meaning::plain) {
    return integers;
  }
  const int32_t limit = 1 << (integer_bits(type) - 1);
  return map_values(integers, type, arena, [limit](int32_t value) {
    return value >= -limit && value < limit ? std::optional{value} : std::nullopt;
  });
}

/// Plain numbers are read as doubles, a word at a time. Those of up to 15 digits lose nothing that way.
Vector read_decimals(const Vector& text, Type type, bool spaces_allowed, Arena& arena) {
  const auto not_plain = [](std::string_view) { return std::optional{std::numeric_limits<double>::quiet_NaN()}; };
  const Vector both[] = {text, casts::read_numbers<double>(text, not_plain, arena)};
  const auto read = [=, scale = type.scale(), precision = type.precision()](std::string_view digits, double number) {
    if (const auto exact = short_decimal(number, scale)) [[likely]] {
      return decimal_slot(*exact, precision);
    }
    const bool readable = spaces_allowed || java_trim(digits).size() == digits.size();
    return decimal_slot(readable ? parse_decimal(digits, scale) : std::nullopt, precision);
  };
  return retyped(map_rows({both, text.size}, arena, read), type);
}

/// Logs are in order of time, so a date is most often that of the row before.
Vector read_dates(const Vector& text, Type type, Arena& arena) {
  return map_values(text, type, arena,
                    [latest = std::string_view{}, days = std::optional<int32_t>{}](std::string_view date) mutable {
                      if (!equal_padded(date, latest)) {
                        days = parse_date(latest = date);
                      }
                      return days;
                    });
}

Vector read_strings(const Vector& text, Type type, Arena& arena) {
  const Vector strings = text.type == Kind::string ? text : casts::to_string(text, arena);
  if (type == Meaning::plain) {
    return retyped(strings, type);
  }
  const auto cut = [length = static_cast<size_t>(type.precision()),
                    padded = type == Meaning::fixed_char](std::string_view value) {
    if (value.size() > length) {
      size_t end = 0;
      for (size_t count = 0; count < length && end < value.size(); ++count) {
        end += utf8::character_size(value[end]);
      }
      value = value.substr(0, end);
    }
    return padded ? value.substr(0, value.find_last_not_of(' ') + 1) : value;
  };
  Vector result = map_values(strings, type, arena, cut);
  result.ascii = strings.ascii;
  return result;
}

/// Either alphabet of Base64 is decoded, with or without its padding. Other text stands for itself.
std::string_view read_binary(std::string_view text, Arena& arena) {
  const auto is_base64 = [](unsigned char digit) {
    return std::isalnum(digit) || std::string_view{"+/-_= \t\r\n"}.contains(static_cast<char>(digit));
  };
  if (!std::ranges::all_of(text, is_base64)) {
    return text;
  }
  const std::string_view bytes = from_any_base64(text, arena);
  return bytes.empty() ? text : bytes;
}

std::optional<bool> parse_short_boolean(std::string_view text) {
  if (text.size() == 1 && std::string_view{"tT1fF0"}.contains(text[0])) {
    return std::string_view{"tT1"}.contains(text[0]);
  }
  return parse_boolean(text);
}

template <std::optional<Wide> (*parse)(std::string_view)>
Vector read_nanoseconds(const Vector& text, Type type, Arena& arena) {
  return map_values(text, type, arena, [](std::string_view value) {
    return parse(value).transform([](Wide nanoseconds) { return Int128{nanoseconds}; });
  });
}

}  // namespace

Vector from_file_text(const Vector& fields, Type type, Arena& arena, bool short_booleans) {
  switch (type.meaning()) {
    case Meaning::null: return null_vector(type, fields.size, arena);
    case Meaning::date: return read_dates(fields, type, arena);
    case Meaning::timestamp: return read_nanoseconds<parse_timestamp>(fields, type, arena);
    case Meaning::months: return map_values(fields, type, arena, &parse_year_month);
    case Meaning::nanoseconds: return read_nanoseconds<parse_day_time>(fields, type, arena);
    case Meaning::decimal: return read_decimals(fields, type, false, arena);
    case Meaning::binary: return map_values(fields, type, arena, &read_binary);
    default: break;
  }
  switch (type.kind()) {
    case Kind::boolean: return map_values(fields, type, arena, short_booleans ? &parse_short_boolean : &parse_boolean);
    case Kind::int32: return read_small_integers(fields, type, arena);
    case Kind::int64: return casts::read_numbers<int64_t>(fields, parse_integer<int64_t>, arena);
    case Kind::float32: return casts::read_numbers<float>(fields, parse_java<float>, arena);
    case Kind::float64: return casts::read_numbers<double>(fields, parse_java<double>, arena);
    default: return read_strings(fields, type, arena);
  }
}

Vector cast_text(const Vector& text, Type type, Arena& arena) {
  if (is_plain(type, Kind::boolean)) {
    return map_values(text, type, arena, [](std::string_view value) { return !value.empty(); });
  }
  switch (type.meaning()) {
    case Meaning::date:
      return map_values(text, type, arena, [](std::string_view value) {
        return parse_date(value).or_else([value] { return parse_date_or_timestamp(value).transform(day_of); });
      });
    case Meaning::timestamp: return read_nanoseconds<parse_date_or_timestamp>(text, type, arena);
    case Meaning::decimal: return read_decimals(text, type, true, arena);
    case Meaning::binary: return retyped(text.type == Meaning::fixed_char ? to_file_text(text, arena) : text, type);
    default: return from_file_text(text, type, arena);
  }
}

}  // namespace trotter::hive
