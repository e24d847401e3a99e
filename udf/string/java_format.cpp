#include "udf/string/java_format.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <climits>

#include "runtime/dynamic.hpp"
#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/text/utf8.hpp"
#include "runtime/text/value_text.hpp"
#include "udf/string/format_number.hpp"
#include "udf/string/letter_case.hpp"
#include "udf/string/text_kernel.hpp"

namespace trotter {
namespace {

using Text = std::string_view;

struct Conversion {
  char letter;
  Text flags;
  bool has_precision;
  bool has_upper_case;
};

constexpr Conversion conversions[] = {
    {'b', "-", true, true},      {'s', "-", true, true},    {'c', "-", false, true},     {'d', "-+ 0,(", false, false},
    {'o', "-#0", false, false},  {'x', "-#0", false, true}, {'e', "-#+ 0(", true, true}, {'f', "-#+ 0,(", true, false},
    {'g', "-+ 0,(", true, true}, {'t', "-", false, true},   {'%', "-", false, false},    {'n', "", false, false},
};

std::optional<int> take_number(Text& rest) {
  int value = 0;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), value);
  if (error != std::errc{} || rest.starts_with('-')) {
    return std::nullopt;
  }
  rest = {end, rest.end()};
  return value;
}

char take_letter(Text& rest) {
  return rest.empty() ? '\0' : static_cast<char>(std::min<char32_t>(utf8::take_character(rest), 0x7F));
}

void check(const FormatSpecifier& specifier) {
  const auto* conversion = std::ranges::find(conversions, specifier.conversion, &Conversion::letter);
  if (conversion == std::end(conversions) || (specifier.upper_case && !conversion->has_upper_case) ||
      (specifier.conversion == 't' && !Text{"HIklMSLNpzZsQBbhAaCYyjmdeRTrDFc"}.contains(specifier.time_field))) {
    fail("the format {} is not supported", quote(specifier.source));
  }
  if (specifier.flags.find_first_not_of(conversion->flags) != Text::npos ||
      (specifier.precision && !conversion->has_precision) || (specifier.has('+') && specifier.has(' ')) ||
      (specifier.has('-') && specifier.has('0'))) {
    fail("the flags or precision of the format {} do not fit it", quote(specifier.source));
  }
  if (specifier.width == 0 && (specifier.has('-') || specifier.has('0'))) {
    fail("the format {} needs a width", quote(specifier.source));
  }
}

bool takes_argument(const FormatSpecifier& specifier) {
  return specifier.conversion != '%' && specifier.conversion != 'n';
}

/// Which arguments the specifiers so far have used.
struct ArgumentCursor {
  size_t next = 0;
  std::optional<size_t> latest;
};

FormatSpecifier take_specifier(Text& rest, ArgumentCursor& cursor) {
  const char* const start = rest.data();
  rest.remove_prefix(1);
  Text after_position = rest;
  int position = take_number(after_position).value_or(0);
  if (position > 0 && after_position.starts_with('$')) {
    rest = after_position.substr(1);
  } else {
    position = 0;
  }
  FormatSpecifier specifier;
  specifier.flags = rest.substr(0, rest.find_first_not_of("-#+ 0,(<"));
  rest.remove_prefix(specifier.flags.size());
  const bool repeats = std::erase(specifier.flags, '<') > 0;
  specifier.width = take_number(rest).value_or(0);
  if (Text digits = rest.substr(!rest.empty()); rest.starts_with('.') && (specifier.precision = take_number(digits))) {
    rest = digits;
  }
  const char letter = take_letter(rest);
  specifier.conversion = static_cast<char>(std::tolower(letter));
  specifier.upper_case = specifier.conversion != letter;
  specifier.time_field = specifier.conversion == 't' ? take_letter(rest) : '\0';
  specifier.source.assign(start, rest.data());
  check(specifier);
  if (takes_argument(specifier)) {
    specifier.argument = repeats ? cursor.latest.value_or(SIZE_MAX) : position > 0 ? position - 1 : cursor.next++;
    cursor.latest = specifier.argument;
  }
  return specifier;
}

void append_time(char field, DateTime time, ByteBuffer& out) {
  const CivilTime civil = civil_time(time);
  const auto number = [&](int64_t value, int digits) {
    out.commit(fmt::format_to(out.reserve(max_number_text), "{:0{}}", value, digits));
  };
  // In a layout, letters are fields, and `P` is `p` in upper case.
  const auto layout = [&](Text fields) {
    for (const char part : fields) {
      std::isalpha(part) ? append_time(part, time, out) : out.append(part);
    }
  };
  const int64_t offset = zone_offset(time.zone(), time.millis()) / millis_per_minute;
  const int hour_of_12 = (civil.hour + 11) % 12 + 1;
  const Text month = month_names[civil.date.month - 1];
  const Text day = weekday_names[weekday(civil.days) - 1];
  // clang-format off
  switch (field) {
    case 'H': return number(civil.hour, 2);
    case 'k': return number(civil.hour, 1);
    case 'I': return number(hour_of_12, 2);
    case 'l': return number(hour_of_12, 1);
    case 'M': return number(civil.minute, 2);
    case 'S': return number(civil.second, 2);
    case 'L': return number(civil.millisecond, 3);
    case 'N': return number(civil.millisecond * int64_t{1'000'000}, 9);
    case 's': return number(time.millis() / millis_per_second, 1);
    case 'Q': return number(time.millis(), 1);
    case 'C': return number(civil.date.year / 100, 2);
    case 'Y': return number(civil.date.year, 4);
    case 'y': return number(civil.date.year % 100, 2);
    case 'j': return number(day_of_year(civil.days), 3);
    case 'm': return number(civil.date.month, 2);
    case 'd': return number(civil.date.day, 2);
    case 'e': return number(civil.date.day, 1);
    case 'p': return out.append(civil.hour < 12 ? "am" : "pm");
    case 'P': return out.append(civil.hour < 12 ? "AM" : "PM");
    case 'Z': return out.append(zone_abbreviation(time));
    case 'B': return out.append(month);
    case 'b': case 'h': return out.append(month.substr(0, 3));
    case 'A': return out.append(day);
    case 'a': return out.append(day.substr(0, 3));
    case 'R': return layout("H:M");
    case 'T': return layout("H:M:S");
    case 'r': return layout("I:M:S P");
    case 'D': return layout("m/d/y");
    case 'F': return layout("Y-m-d");
    case 'c': return layout("a b d T Z Y");
    default: out.append(offset < 0 ? '-' : '+'); return number(std::abs(offset) / 60 * 100 + std::abs(offset) % 60, 4);
  }
  // clang-format on
}

/// One value of an argument, which may be one that knows its type only now.
class Operand {
 public:
  Operand(const Vector& vector, size_t row) : vector_{vector}, row_{row} {}

  [[nodiscard]] Kind kind() const { return is_dynamic() ? dynamic().kind() : vector_.type.kind(); }
  [[nodiscard]] bool is_integer() const { return kind() == Kind::int32 || kind() == Kind::int64; }
  template <class T>
  [[nodiscard]] T fixed() const {
    return is_dynamic() ? dynamic().fixed<T>() : vector_.values<T>()[row_];
  }
  [[nodiscard]] int64_t integer() const { return kind() == Kind::int32 ? fixed<int32_t>() : fixed<int64_t>(); }
  [[nodiscard]] Text text() const { return is_dynamic() ? dynamic().text() : vector_.text(row_); }
  void print(ByteBuffer& out) const { append_text(vector_, row_, out); }

 private:
  [[nodiscard]] bool is_dynamic() const { return vector_.type == Kind::dynamic; }
  [[nodiscard]] Dynamic dynamic() const { return Dynamic{vector_.text(row_)}; }

  const Vector& vector_;
  size_t row_;
};

/// The decimal text of a value that fits `%d`, or else one that fits the floating conversions.
std::optional<Text> decimal_text(const Operand& value, bool whole, char (&room)[max_number_text]) {
  const Kind kind = value.kind();
  if (kind == (whole ? Kind::big_integer : Kind::big_decimal)) {
    return value.text();
  }
  if (whole && value.is_integer()) {
    return Text{room, print_number(room, value.integer())};
  }
  if (!whole && (kind == Kind::float32 || kind == Kind::float64)) {
    return Text{room, print_number(room, kind == Kind::float32 ? value.fixed<float>() : value.fixed<double>())};
  }
  return std::nullopt;
}

/// False if the value does not fit the conversion.
bool append_value(const FormatSpecifier& specifier, const Operand& value, Zone zone, ByteBuffer& out) {
  const Kind kind = value.kind();
  switch (specifier.conversion) {
    case 's': value.print(out); return true;
    case 'b': out.append(kind != Kind::boolean || value.fixed<bool>() ? "true" : "false"); return true;
    case 'c':
      if (kind != Kind::int32 || value.fixed<uint32_t>() > 0x10FFFF) {
        return false;
      }
      out.commit(utf8::encode(value.fixed<uint32_t>(), out.reserve(4)));
      return true;
    case 't':
      if (kind == Kind::int64) {
        append_time(specifier.time_field, checked_datetime(value.integer(), zone), out);
      }
      return kind == Kind::int64;
    case 'o':
    case 'x':
      if (value.is_integer()) {
        append_formatted_bits(specifier, kind == Kind::int32 ? value.fixed<uint32_t>() : value.fixed<uint64_t>(), out);
      }
      return value.is_integer();
    default:
      char room[max_number_text];
      const std::optional<Text> number = decimal_text(value, specifier.conversion == 'd', room);
      if (number) {
        append_formatted_decimal(specifier, *number, out);
      }
      return number.has_value();
  }
}

/// Cuts and capitalises what was written from `start` on, and gives its length if there is a width to pad it to.
size_t cut_and_capitalise(const FormatSpecifier& specifier, size_t start, ByteBuffer& out, Arena& scratch) {
  const Arena::Scope scope{scratch};
  const Text written = out.view().substr(start);
  Text text = utf8::repair(written, scratch);
  if (specifier.precision && (specifier.conversion == 's' || specifier.conversion == 'b')) {
    text = utf8::utf16_slice(text, 0, *specifier.precision, scratch);
  }
  if (specifier.upper_case) {
    text = upper_case(text, scratch);
  }
  const size_t length = specifier.width > 0 ? utf8::utf16_length(text) : 0;
  if (text.data() == written.data()) {
    out.truncate(start + text.size());
  } else {
    out.truncate(start);
    out.append(text);
  }
  return length;
}

void fit(const FormatSpecifier& specifier, size_t start, ByteBuffer& out, Arena& scratch) {
  const bool stays = !specifier.upper_case && specifier.conversion != 'b' &&
                     (specifier.conversion != 's' || !specifier.precision) && is_ascii_padded(out.view().substr(start));
  const size_t length = stays ? out.size() - start : cut_and_capitalise(specifier, start, out, scratch);
  if (length < specifier.width) {
    insert_filler(specifier.has('-') ? out.size() : start, specifier.width - length, ' ', out);
  }
}

}  // namespace

JavaFormat::JavaFormat(Text format) {
  ArgumentCursor cursor;
  for (;;) {
    format.remove_prefix(texts_.emplace_back(format.substr(0, format.find('%'))).size());
    if (format.empty()) {
      return;
    }
    specifiers_.push_back(take_specifier(format, cursor));
  }
}

bool JavaFormat::shows_times() const {
  return std::ranges::contains(specifiers_, 't', &FormatSpecifier::conversion);
}

void JavaFormat::append(std::span<const Vector> arguments, size_t row, Zone zone, ByteBuffer& out,
                        Arena& scratch) const {
  for (size_t i = 0; i < specifiers_.size(); ++i) {
    const FormatSpecifier& specifier = specifiers_[i];
    out.append(texts_[i]);
    const size_t start = out.size();
    if (!takes_argument(specifier)) {
      out.append(specifier.conversion == 'n' ? '\n' : '%');
    } else if (specifier.argument >= arguments.size()) {
      fail("the format {} has no argument", quote(specifier.source));
    } else if (const Vector& argument = arguments[specifier.argument]; argument.is_null(row)) {
      out.append(
          (specifier.conversion == 'b' ? Text{"false"} : "null").substr(0, specifier.precision.value_or(INT_MAX)));
    } else if (!append_value(specifier, {argument, row}, zone, out)) {
      fail("the format {} cannot show a value of type {}", quote(specifier.source), spell(argument.type));
    }
    fit(specifier, start, out, scratch);
  }
  out.append(texts_.back());
}

}  // namespace trotter
