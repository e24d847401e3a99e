#include "storage/format/binary/datum.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "runtime/decimal/decimal.hpp"
#include "runtime/text/stray_bytes.hpp"
#include "runtime/time/zone.hpp"

namespace trotter::datum {
namespace {

enum Code : uint8_t {
  null = 1,
  boolean = 5,
  int8 = 6,
  int32 = 10,
  int64 = 15,
  float32 = 20,
  float64 = 25,
  datetime = 30,
  bytearray = 50,
  chararray = 55,
  long_chararray = 60,
  big_integer = 65,
  big_decimal = 70,
  map = 100,
  tuple = 110,
  bag = 120,
};

constexpr size_t most_depth = 200;

template <class T>
T big_endian(std::string_view bytes) {
  return std::byteswap(load<T>(bytes.data()));
}

template <class T>
void append_coded(Code code, T number, ByteBuffer& out) {
  out.commit(store(store(out.reserve(1 + sizeof number), code), std::byteswap(number)));
}

template <class Size>
void append_sized(Code code, std::string_view bytes, ByteBuffer& out) {
  append_coded(code, static_cast<Size>(bytes.size()), out);
  out.append(bytes);
}

template <class T>
void append_slot(Kind kind, T slot, ByteBuffer& out) {
  out.commit(store(store(out.reserve(1 + sizeof slot), kind), slot));
}

/// Turns digits of base `from`, the highest first, into those of base `to`. Zero has none.
std::string change_base(std::string_view digits, unsigned from, unsigned to) {
  std::string result;
  for (const char digit : digits) {
    unsigned carry = static_cast<uint8_t>(digit);
    for (size_t i = 0; i < result.size() || carry != 0; ++i, carry /= to) {
      result.resize(std::max(result.size(), i + 1));
      carry += static_cast<uint8_t>(result[i]) * from;
      result[i] = static_cast<char>(carry % to);
    }
  }
  std::ranges::reverse(result);
  return result;
}

void negate(std::string& bytes) {
  bool carry = true;
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) {
    *byte = static_cast<char>(~*byte + carry);
    carry &= *byte == 0;
  }
}

bool is_negative(std::string_view bytes) {
  return (bytes[0] & 0x80) != 0;
}

/// Java's `BigInteger.toByteArray`: two's complement, in as few bytes as will hold it.
std::string big_integer_bytes(std::string_view text) {
  std::string digits{decimal::abs(text)};
  std::ranges::for_each(digits, [](char& digit) { digit -= '0'; });
  std::string bytes = '\0' + change_base(digits, 10, 256);
  if (text.starts_with('-')) {
    negate(bytes);
  }
  return bytes.substr(bytes.size() > 1 && is_negative(bytes) == is_negative(bytes.substr(1, 1)));
}

/// Requires at least one byte.
std::string big_integer_text(std::string bytes) {
  const bool negative = is_negative(bytes);
  if (negative) {
    negate(bytes);
  }
  std::string digits = change_base(bytes, 256, 10);
  std::ranges::for_each(digits, [](char& digit) { digit += '0'; });
  return digits.empty() ? "0" : negative ? '-' + digits : digits;
}

}  // namespace

void append_tuple_head(size_t width, ByteBuffer& out) {
  append_coded(tuple, static_cast<uint32_t>(width), out);
}

void append_long(uint64_t value, ByteBuffer& out) {
  append_coded(int64, value, out);
}

void append(Dynamic value, ByteBuffer& out) {
  if (value.is_null()) {
    return out.append_raw(null);
  }
  switch (value.kind()) {
    case Kind::boolean: return append_coded(boolean, value.fixed<uint8_t>(), out);
    case Kind::int32: return append_coded(int32, value.fixed<uint32_t>(), out);
    case Kind::int64: return append_long(value.fixed<uint64_t>(), out);
    case Kind::float32: return append_coded(float32, value.fixed<uint32_t>(), out);
    case Kind::float64: return append_coded(float64, value.fixed<uint64_t>(), out);
    case Kind::datetime: {
      const auto time = value.fixed<DateTime>();
      append_coded(datetime, time.millis(), out);
      return out.append_raw(
          std::byteswap(static_cast<int16_t>(zone_offset(time.zone(), time.millis()) / millis_per_minute)));
    }
    case Kind::string:
      return value.text().size() < 0xFFFF ? append_sized<uint16_t>(chararray, value.text(), out)
                                          : append_sized<uint32_t>(long_chararray, value.text(), out);
    case Kind::bytes: return append_sized<uint32_t>(bytearray, value.text(), out);
    case Kind::big_integer: return append_sized<uint32_t>(big_integer, big_integer_bytes(value.text()), out);
    case Kind::big_decimal: return append_sized<uint32_t>(big_decimal, value.text(), out);
    case Kind::list: append_coded(bag, uint64_t{value.size()}, out); break;
    case Kind::map: append_coded(map, static_cast<uint32_t>(value.size()), out); break;
    default: append_tuple_head(value.size(), out);
  }
  for (const Dynamic member : value) {
    append(member, out);
  }
}

void Reader::stop(Fault fault) {
  fault_ = good() ? fault : fault_;
  rest_ = rest_.substr(0, 0);
}

std::string_view Reader::take_bytes(size_t size) {
  if (size > rest_.size()) [[unlikely]] {
    stop(Fault::cut_short);
    return rest_;
  }
  rest_.remove_prefix(size);
  return {rest_.data() - size, size};
}

template <class T>
T Reader::take_number() {
  const std::string_view bytes = take_bytes(sizeof(T));
  return bytes.empty() ? 0 : big_endian<T>(bytes);
}

void Reader::expect(std::string_view bytes) {
  if (!bytes.starts_with(rest_.substr(0, bytes.size()))) {
    stop(Fault::malformed);
  }
  take_bytes(bytes.size());
}

[[gnu::always_inline]] inline Reader::Head Reader::take_head(size_t depth) {
  const uint8_t code = take_number<uint8_t>();
  switch (depth < most_depth ? code : 0) {
    case null: return {code};
    case boolean:
    case int8: return {code, take_bytes(1)};
    case int32:
    case float32: return {code, take_bytes(4)};
    case int64:
    case float64: return {code, take_bytes(8)};
    case datetime: return {code, take_bytes(10)};
    case chararray: return {code, take_bytes(take_number<uint16_t>())};
    case bytearray:
    case long_chararray:
    case big_integer:
    case big_decimal: return {code, take_bytes(take_number<uint32_t>())};
    case map: return {.code = code, .members = 2 * uint64_t{take_number<uint32_t>()}};
    case tuple: return {.code = code, .members = take_number<uint32_t>()};
    case bag: return {.code = code, .members = take_number<uint64_t>()};
    default: stop(Fault::malformed); return {null};
  }
}

size_t Reader::take_tuple_head() {
  const Head head = take_head(0);
  if (head.code != tuple) {
    stop(Fault::malformed);
  }
  return head.members;
}

void Reader::skip(size_t depth) {
  for (uint64_t members = take_head(depth).members; members > 0 && good(); --members) {
    skip(depth + 1);
  }
}

void Reader::take(ByteBuffer& out, Arena& arena, size_t depth) {
  const Head head = take_head(depth);
  if (!good()) {
    return;
  }
  if (head.code < map) {
    return append_scalar(head, out, arena);
  }
  out.append_raw(head.code == map ? Kind::map : head.code == bag ? Kind::list : Kind::open_tuple);
  for (uint64_t member = 0; member < head.members && good(); ++member) {
    const bool is_key = head.code == map && member % 2 == 0;
    if (is_key && !rest_.empty() && rest_[0] != chararray && rest_[0] != long_chararray) {
      stop(Fault::malformed);
    }
    append_member(out, [&] { take(out, arena, depth + 1); });
  }
}

void Reader::append_scalar(const Head& head, ByteBuffer& out, Arena& arena) {
  const auto append_text = [&](Kind kind, std::string_view text) {
    out.append_raw(kind);
    out.append(text);
  };
  const std::string_view bytes = head.bytes;
  switch (head.code) {
    case null: return;
    case boolean: return append_slot(Kind::boolean, bytes[0] != 0, out);
    case int8: return append_slot(Kind::int32, int32_t{big_endian<int8_t>(bytes)}, out);
    case int32: return append_slot(Kind::int32, big_endian<uint32_t>(bytes), out);
    case int64: return append_slot(Kind::int64, big_endian<uint64_t>(bytes), out);
    case float32: return append_slot(Kind::float32, big_endian<uint32_t>(bytes), out);
    case float64: return append_slot(Kind::float64, big_endian<uint64_t>(bytes), out);
    case bytearray: return append_text(Kind::bytes, bytes);
    case chararray:
    case long_chararray: return append_text(Kind::string, read_utf8(bytes, arena));
    case datetime:
      if (const int minutes = big_endian<int16_t>(bytes.substr(8)); std::abs(minutes) < 24 * 60) {
        const DateTime time{big_endian<int64_t>(bytes), fixed_zone(minutes)};
        if (time.millis() == big_endian<int64_t>(bytes)) {
          return append_slot(Kind::datetime, time, out);
        }
      }
      break;
    case big_integer:
      if (!bytes.empty() && std::ssize(bytes) < decimal::max_digits) {
        return append_text(Kind::big_integer, big_integer_text(std::string{bytes}));
      }
      break;
    default:
      if (const auto number = decimal::parse(bytes, arena)) {
        return append_text(Kind::big_decimal, *number);
      }
  }
  stop(Fault::malformed);
}

}  // namespace trotter::datum
