#include "udf/string/java_methods.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <random>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "udf/string/digest.hpp"
#include "udf/string/letter_case.hpp"
#include "udf/string/text_kernel.hpp"
#include "udf/string/url.hpp"

namespace trotter {
namespace {

using Text = std::string_view;

struct Method {
  std::string name;
  Overload overload;
  Receiver receiver = Receiver::none;
};

/// The overloads of one class. Functions are passed as pointers, so that each signature is compiled only once.
struct ClassMethods {
  void add(Text method, Overload overload, Receiver receiver = Receiver::none) const {
    table.push_back({fmt::format("{}.{}", name, method), std::move(overload), receiver});
  }
  template <class Result, class... Parameters>
  void add(Text method, Result (*function)(Parameters...), Receiver receiver = Receiver::none) const {
    add(method, scalar(function), receiver);
  }

  std::vector<Method>& table;
  Text name;
};

template <class T>
T parse(Text text) {
  const std::optional<T> number = parse_java<T>(text);
  if (!number) {
    fail("{} is not a valid {}", quote(text), spell(kind_of<T>));
  }
  return *number;
}

template <class T>
T parse_in_radix(Text text, int32_t radix) {
  const Text digits = text.substr(text.starts_with('+') && !text.starts_with("+-"));
  T number = 0;
  if (radix < 2 || radix > 36 ||
      std::from_chars(digits.begin(), digits.end(), number, radix) != std::from_chars_result{digits.end(), {}}) {
    fail("{} is not a valid {} in radix {}", quote(text), spell(kind_of<T>), radix);
  }
  return number;
}

template <class T>
Text print(T number, Arena& arena) {
  char text[max_number_text];
  return arena.copy({text, print_number(text, number)});
}

template <class T>
Text print_in_radix(T number, int32_t radix, Arena& arena) {
  char text[65];
  return arena.copy({text, std::to_chars(text, std::end(text), number, radix < 2 || radix > 36 ? 10 : radix).ptr});
}

template <class T, int radix>
Text print_bits(T number, Arena& arena) {
  return print_in_radix(std::make_unsigned_t<T>(number), radix, arena);
}

template <class T>
T floor_div(T dividend, T divisor) {
  if (divisor == 0) {
    fail("floorDiv or floorMod was asked to divide by zero");
  }
  if (divisor == -1) {
    return -std::make_unsigned_t<T>(dividend);
  }
  return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

template <class T>
T floor_mod(T dividend, T divisor) {
  return dividend - std::make_unsigned_t<T>(floor_div(dividend, divisor)) * divisor;
}

template <class T>
void add_number_methods(std::vector<Method>& table, Text class_name, Text parser) {
  const ClassMethods methods{table, class_name};
  for (const Text name : {parser, Text{"valueOf"}}) {
    methods.add(name, parse<T>);
    if constexpr (std::integral<T>) {
      methods.add(name, parse_in_radix<T>);
    }
  }
  methods.add("valueOf", +[](T number) { return number; });
  methods.add("toString", print<T>);
  ClassMethods{table, "java.lang.String"}.add("valueOf", print<T>);
  if constexpr (std::integral<T>) {
    using Bits = std::make_unsigned_t<T>;
    methods.add("toString", print_in_radix<T>);
    methods.add("toBinaryString", print_bits<T, 2>);
    methods.add("toOctalString", print_bits<T, 8>);
    methods.add("toUnsignedString", print_bits<T, 10>);
    methods.add("toHexString", print_bits<T, 16>);
    methods.add("bitCount", +[](T number) { return std::popcount(Bits(number)); });
    methods.add("numberOfLeadingZeros", +[](T number) { return std::countl_zero(Bits(number)); });
    methods.add("numberOfTrailingZeros", +[](T number) { return std::countr_zero(Bits(number)); });
    methods.add("highestOneBit", +[](T number) { return T(std::bit_floor(Bits(number))); });
    methods.add("reverseBytes", +[](T number) { return std::byteswap(number); });
    methods.add("signum", +[](T number) { return (number > 0) - (number < 0); });
    methods.add("compare", +[](T a, T b) { return (a > b) - (a < b); });
    methods.add("max", +[](T a, T b) { return std::max(a, b); });
    methods.add("min", +[](T a, T b) { return std::min(a, b); });
    const ClassMethods math{table, "java.lang.Math"};
    math.add("floorDiv", floor_div<T>);
    math.add("floorMod", floor_mod<T>);
  }
}

Text substring(Text text, int32_t begin, int32_t end, Arena& arena) {
  if (begin < 0 || end < begin || std::cmp_greater(end, utf8::utf16_length(text))) {
    fail("{} has no substring from {} to {}", quote(text), begin, end);
  }
  return utf8::utf16_slice(text, begin, end, arena);
}

void add_string_methods(const ClassMethods& methods) {
  constexpr Receiver text = Receiver::first_argument;
  methods.add("toUpperCase", upper_case, text);
  methods.add("toLowerCase", lower_case, text);
  methods.add("trim", java_trim, text);
  methods.add("hashCode", hash_code, text);
  methods.add("length", +[](Text string) { return static_cast<int32_t>(utf8::utf16_length(string)); }, text);
  methods.add("toString", +[](Text string) { return string; }, text);
  methods.add("isEmpty", +[](Text string) { return string.empty(); }, text);
  methods.add("equals", +[](Text a, Text b) { return a == b; }, text);
  methods.add("contains", +[](Text string, Text part) { return string.contains(part); }, text);
  methods.add("equalsIgnoreCase", equals_ignoring_case, text);
  methods.add("substring", substring, text);
  methods.add(
      "substring",
      +[](Text string, int32_t begin, Arena& arena) {
        return substring(string, begin, static_cast<int32_t>(utf8::utf16_length(string)), arena);
      },
      text);
  constexpr std::tuple<Text, Text, size_t> builtins[] = {
      {"startsWith", "STARTSWITH", 2},     {"endsWith", "ENDSWITH", 2}, {"indexOf", "INDEXOF", 2},
      {"lastIndexOf", "LAST_INDEX_OF", 2}, {"concat", "CONCAT", 2},     {"replaceAll", "REPLACE", 3}};
  for (const auto& [method, builtin, count] : builtins) {
    const Call call{.name = std::string{builtin}, .arguments = std::vector<Argument>(count, {.type = Kind::string})};
    methods.add(method,
                {.parameters = std::vector<Type>(count, Kind::string),
                 .bind = [call](const Call&) { return FunctionRegistry::builtin().bind(call); }},
                text);
  }
}

template <Text (*code)(Text, Charset, Arena&)>
void add_url_coder(const ClassMethods& methods, Text name) {
  methods.add(name, +[](Text text, Arena& arena) { return code(text, Charset::utf8, arena); });
  methods.add(name, +[](Text text, Text charset, Arena& arena) { return code(text, find_charset(charset), arena); });
}

void add_digests(const ClassMethods& methods) {
  constexpr std::pair<Text, const char*> digests[] = {{"md5Hex", "MD5"},        {"shaHex", "SHA-1"},
                                                      {"sha1Hex", "SHA-1"},     {"sha256Hex", "SHA-256"},
                                                      {"sha384Hex", "SHA-384"}, {"sha512Hex", "SHA-512"}};
  for (const auto& [name, algorithm] : digests) {
    methods.add(name, {.parameters = std::vector<Type>{Kind::string},
                       .bind = [algorithm](const Call&) { return bind_hex_digest(algorithm); }});
  }
}

Vector random_uuids(const Batch& arguments, Arena& arena) {
  constexpr size_t length = 36;
  std::random_device device;
  std::seed_seq seed{device(), device(), device(), device(), device(), device(), device(), device()};
  std::mt19937_64 random{seed};
  Text* results = arena.allocate<Text>(arguments.rows);
  for (size_t row = 0; row < arguments.rows; ++row) {
    const uint64_t high = random();
    const uint64_t low = random();
    char* const start = arena.allocate(length);
    results[row] = {start,
                    fmt::format_to(start, "{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF,
                                   high & 0xFFF, 0x8000 | low >> 50, low & 0xFFFF'FFFF'FFFF)};
  }
  return {.type = Kind::string, .size = arguments.rows, .data = results, .ascii = true};
}

std::vector<Method> make_table() {
  std::vector<Method> table;
  add_number_methods<int32_t>(table, "java.lang.Integer", "parseInt");
  add_number_methods<int64_t>(table, "java.lang.Long", "parseLong");
  add_number_methods<float>(table, "java.lang.Float", "parseFloat");
  add_number_methods<double>(table, "java.lang.Double", "parseDouble");
  add_string_methods({table, "java.lang.String"});
  add_url_coder<url_decode>({table, "java.net.URLDecoder"}, "decode");
  add_url_coder<url_encode>({table, "java.net.URLEncoder"}, "encode");
  add_digests({table, "org.apache.commons.codec.digest.DigestUtils"});
  table.push_back({"java.util.UUID.randomUUID", {.parameters = std::vector<Type>{}, .bind = [](const Call&) {
                                                   return BoundFunction{.result = {.type = Kind::string},
                                                                        .kernel = random_uuids,
                                                                        .deterministic = false};
                                                 }}});
  return table;
}

/// piggybank wraps nearly all of java.lang.Math, under the same names but for their case.
std::optional<BoundFunction> bind_math_method(Text method, std::span<const Type> parameters) {
  const std::string wanted = fmt::format("org.apache.pig.piggybank.evaluation.math.{}", method);
  const auto is_wanted = [&](Text name) { return equals_ignoring_case(name, wanted); };
  const FunctionRegistry& registry = FunctionRegistry::builtin();
  for (const FunctionEntry& entry : registry.entries()) {
    if (is_wanted(entry.info.pig) || std::ranges::any_of(entry.info.aliases, is_wanted)) {
      Call call{.name = std::string{entry.info.pig}};
      for (const Type parameter : parameters) {
        call.arguments.push_back({.type = parameter});
      }
      return registry.bind(call);
    }
  }
  return std::nullopt;
}

}  // namespace

int32_t hash_code(Text text) {
  uint32_t hash = 0;
  while (!text.empty()) {
    char32_t unit = utf8::take_character(text);
    if (unit >= 0x10000) {
      hash = hash * 31 + 0xD800 + ((unit - 0x10000) >> 10);
      unit = 0xDC00 + (unit & 0x3FF);
    }
    hash = hash * 31 + unit;
  }
  return static_cast<int32_t>(hash);
}

BoundFunction bind_java_method(Text name, std::span<const Type> parameters, Receiver receiver) {
  static const std::vector<Method> table = make_table();
  // Pig looks in java.lang for a class that has no package.
  const std::string full_name = fmt::format("{}{}", std::ranges::count(name, '.') == 1 ? "java.lang." : "", name);
  for (const Method& method : table) {
    if (method.name == full_name && method.receiver == receiver &&
        std::ranges::equal(*method.overload.parameters, parameters)) {
      return method.overload.bind({.name = full_name});
    }
  }
  if (constexpr Text math = "java.lang.Math."; full_name.starts_with(math) && receiver == Receiver::none) {
    if (std::optional<BoundFunction> function = bind_math_method(Text{full_name}.substr(math.size()), parameters)) {
      return *std::move(function);
    }
  }
  std::vector<Field> shown;
  for (const Type parameter : parameters) {
    shown.push_back({.type = parameter});
  }
  throw Error{Diagnostic{
      .message = fmt::format("trotter runs no Java, and has no stand-in for the method {}({})", name, spell(shown)),
      .hint = "it has the common methods of Math, Integer, Long, Float, Double, String, URLDecoder, URLEncoder, UUID "
              "and DigestUtils"}};
}

}  // namespace trotter
