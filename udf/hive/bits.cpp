// The bitwise operators, shifts, and numbers in other bases.

#include <algorithm>
#include <charconv>
#include <functional>
#include <limits>

#include "udf/collection/bag_types.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/operations.hpp"
#include "udf/hive/slots.hpp"
#include "udf/string/digest.hpp"

namespace trotter::hive {
namespace {

Type integer_operands(const Call& call, size_t count) {
  check_counts(call, count, count);
  const auto type = hive::common_type(call.arguments.front().type, call.arguments.back().type);
  if (!type || (!is_integral(*type) && *type != Meaning::null)) {
    refuse_arguments(call, "integers");
  }
  return is_integral(*type) ? *type : Kind::int32;
}

template <class Operation>
BoundFunction bind_bitwise(const Call& call) {
  const Type type = integer_operands(call, 2);
  return {.result = {.type = type},
          .kernel =
              [type](const Batch& operands, Arena& arena) {
                return retyped(type == Kind::int64 ? map_every_pair<int64_t>(operands, arena, Operation{})
                                                   : map_every_pair<int32_t>(operands, arena, Operation{}),
                               type);
              },
          .parameters = {type, type},
          .cheap = true};
}

BoundFunction bind_bit_not(const Call& call) {
  const Type type = integer_operands(call, 1);
  return type == Kind::int64 ? bind_as(type, {type}, std::bit_not<int64_t>{})
                             : bind_as(type, {type}, std::bit_not<int32_t>{});
}

/// Shifts as `Bits`, by the distance modulo its width.
template <class T, class Bits, bool left>
T shift(T value, int32_t distance) {
  const auto bits = static_cast<Bits>(value);
  distance &= sizeof(T) * 8 - 1;
  return static_cast<T>(left ? bits << distance : bits >> distance);
}

std::string_view in_upper_case(char* start, char* end) {
  std::transform(start, end, start, [](char digit) { return digit >= 'a' ? digit - 'a' + 'A' : digit; });
  return {start, end};
}

std::string_view in_base(uint64_t magnitude, int base, bool negative, Arena& arena) {
  constexpr size_t room = 65;
  char* start = arena.allocate(room);
  *start = '-';
  char* end = std::to_chars(start + negative, start + room, magnitude, base).ptr;
  arena.trim(end);
  return in_upper_case(start, end);
}

template <int base>
std::string_view unsigned_in_base(int64_t value, Arena& arena) {
  return in_base(value, base, false, arena);
}

std::string_view hex_of_text(std::string_view text, Arena& arena) {
  const std::string_view lower = to_hex(text, arena);
  char* start = arena.allocate(lower.size());
  return in_upper_case(start, std::ranges::copy(lower, start).out);
}

/// An odd number of digits has a 0 put first.
std::optional<Binary> unhex(std::string_view text, Arena& arena) {
  const auto bytes = arena.allocate_span<char>((text.size() + 1) / 2);
  for (char& byte : bytes) {
    const std::string_view digits = text.substr(0, 2 - text.size() % 2);
    uint8_t value = 0;
    if (std::from_chars(digits.begin(), digits.end(), value, 16).ptr != digits.end()) {
      return std::nullopt;
    }
    byte = static_cast<char>(value);
    text.remove_prefix(digits.size());
  }
  return Binary{{bytes.data(), bytes.size()}};
}

/// It reads digits for as long as there are any, and saturates at 64 bits. A negative `to` asks for a signed result.
std::optional<std::string_view> convert_base(std::string_view text, int32_t from, int32_t to, Arena& arena) {
  const auto is_base = [](int64_t base) { return base >= 2 && base <= 36; };
  if (text.empty() || !is_base(from) || !is_base(std::abs(int64_t{to}))) {
    return std::nullopt;
  }
  const bool minus = text.starts_with('-');
  uint64_t value = 0;
  if (std::from_chars(text.begin() + minus, text.end(), value, from).ec == std::errc::result_out_of_range) {
    value = std::numeric_limits<uint64_t>::max();
  }
  const bool high = value >> 63 != 0;
  if (to > 0) {
    return in_base(!minus ? value : high ? ~uint64_t{0} : -value, to, false, arena);
  }
  return in_base(high ? -value : value, -to, minus || high, arena);
}

}  // namespace

void register_bit_functions(FunctionRegistry& registry) {
  registry.add({.hive = ops::bit_and,
                .usage = "a, b",
                .summary = "The bits that are set in both integers.",
                .example = "12, 10",
                .gives = "8"},
               {{.bind = bind_bitwise<std::bit_and<>>}});
  registry.add({.hive = ops::bit_or,
                .usage = "a, b",
                .summary = "The bits that are set in either integer.",
                .example = "12, 10",
                .gives = "14"},
               {{.bind = bind_bitwise<std::bit_or<>>}});
  registry.add({.hive = ops::bit_xor,
                .usage = "a, b",
                .summary = "The bits that are set in just one of two integers.",
                .example = "12, 10",
                .gives = "6"},
               {{.bind = bind_bitwise<std::bit_xor<>>}});
  registry.add({.hive = ops::bit_not,
                .usage = "integer",
                .summary = "The integer with every bit turned over.",
                .example = "20",
                .gives = "-21"},
               {{.bind = bind_bit_not}});
  registry.add({.hive = "shiftleft",
                .usage = "integer, distance",
                .summary = "An INT or BIGINT shifted left, by the distance modulo its width.",
                .example = "20, 2",
                .gives = "80"},
               {cheap(scalar<shift<int32_t, uint32_t, true>>()), cheap(scalar<shift<int64_t, uint64_t, true>>())});
  registry.add({.hive = "shiftright",
                .usage = "integer, distance",
                .summary = "An INT or BIGINT shifted right, keeping its sign.",
                .example = "-20, 2",
                .gives = "-5"},
               {cheap(scalar<shift<int32_t, int32_t, false>>()), cheap(scalar<shift<int64_t, int64_t, false>>())});
  registry.add({.hive = "shiftrightunsigned",
                .usage = "integer, distance",
                .summary = "An INT or BIGINT shifted right, with zeros coming in.",
                .example = "-20, 2",
                .gives = "1073741819"},
               {cheap(scalar<shift<int32_t, uint32_t, false>>()), cheap(scalar<shift<int64_t, uint64_t, false>>())});
  registry.add({.hive = "bin",
                .usage = "integer",
                .summary = "The binary digits of an integer, taken as 64 unsigned bits.",
                .example = "13",
                .gives = "1101"},
               {scalar<unsigned_in_base<2>>()});
  registry.add({.hive = "hex",
                .usage = "value",
                .summary = "The hexadecimal digits of an integer, or of the bytes of a string or BINARY.",
                .example = "255",
                .gives = "FF"},
               {scalar<unsigned_in_base<16>>(), scalar<hex_of_text>(),
                scalar([](Binary bytes, Arena& arena) { return hex_of_text(bytes.value, arena); })});
  registry.add({.hive = "unhex",
                .usage = "digits",
                .summary = "The BINARY that hexadecimal digits spell, or NULL if there is any other character.",
                .example = "'746561'",
                .gives = "tea"},
               {scalar<unhex>()});
  registry.add({.hive = "conv",
                .usage = "digits, from_base, to_base",
                .summary = "A number in another base, from 2 to 36. It is unsigned unless `to_base` is negative.",
                .example = "'ff', 16, 10",
                .gives = "255"},
               {scalar<convert_base>()});
}

}  // namespace trotter::hive
