#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <string_view>

#include "runtime/memory/bytes.hpp"

// Reads the numbers that nearly all data holds, a word at a time and with no branch on their length: an optional `-`,
// then digits, among which a float may have one `.`. Other text needs the full rules of runtime/text/number_text.hpp.

namespace trotter {

__extension__ using Uint128 = unsigned __int128;

/// Each is exact.
inline constexpr double powers_of_ten[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                           1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

template <class T>
struct PlainNumber {
  T value;
  /// If not, the value means nothing.
  bool is_plain;
};

namespace detail {

template <class Word>
constexpr Word each_byte(uint8_t byte) {
  return ~Word{0} / 0xFF * byte;
}

/// `count` characters, from 0 to 8, in the high bytes of a word, with `0` to `9` turned into 0 to 9.
inline uint64_t align_digits(const char* start, size_t count) {
  const size_t half_shift = 32 - 4 * count;
  return (load<uint64_t>(start) ^ each_byte<uint64_t>('0')) << half_shift << half_shift;
}

template <class Word>
[[gnu::always_inline]] inline Word load_digits(const char* start, size_t count) {
  if constexpr (sizeof(Word) == 8) {
    return (load<Word>(start) ^ each_byte<Word>('0')) << (-8 * count & 63);
  } else {
    const size_t leading = (count - 8) & -((count - 1) / 8);
    return align_digits(start, leading) | Word{align_digits(start + leading, count - leading)} << 64;
  }
}

/// The high bit of each byte that is above 9.
template <class Word>
Word non_digits(Word digits) {
  return ((digits + each_byte<Word>(0x76)) | digits) & each_byte<Word>(0x80);
}

inline uint64_t digits_value(uint64_t digits) {
  const uint64_t pairs = (digits * (10 << 8 | 1)) >> 8 & 0x00FF'00FF'00FF'00FF;
  const uint64_t quads = (pairs * (100 << 16 | 1)) >> 16 & 0x0000'FFFF'0000'FFFF;
  return (quads * (10'000ULL << 32 | 1)) >> 32;
}

inline uint64_t digits_value(Uint128 digits) {
  return digits_value(static_cast<uint64_t>(digits)) * 100'000'000 + digits_value(static_cast<uint64_t>(digits >> 64));
}

/// How many bytes lie above the one whose high bit is set, or 0 if none is.
inline size_t bytes_above(uint64_t mark) {
  return 7 - static_cast<unsigned>(__builtin_ctzll(mark | 1ULL << 63)) / 8;
}

inline size_t bytes_above(Uint128 mark) {
  const auto low = static_cast<uint64_t>(mark);
  return bytes_above(low | static_cast<uint64_t>(mark >> 64)) + size_t{low != 0} * 8;
}

}  // namespace detail

/// Reads padded text that has, after its sign, no more characters than `Word` has bytes: uint64_t or Uint128.
template <class T, class Word>
[[gnu::always_inline]] inline PlainNumber<T> read_plain_number(std::string_view text) {
  static constexpr char no_text[32] = {};
  const char* start = text.data() ? text.data() : no_text;
  const bool negative = *start == '-';
  const size_t last = text.size() - negative - 1;
  Word digits = detail::load_digits<Word>(start + negative, last % sizeof(Word) + 1);
  const Word others = detail::non_digits(digits);
  bool plain = last < sizeof(Word);

  if constexpr (std::integral<T>) {
    const uint64_t sign = -uint64_t{negative};
    const auto value = static_cast<int64_t>((detail::digits_value(digits) ^ sign) - sign);
    plain &= (others == 0) & (sizeof(Word) == 8 || value == static_cast<T>(value));
    return {static_cast<T>(value), plain};
  } else {
    const bool has_point = others != 0;
    const Word point = (others << 1) - (others >> 7);
    const Word before_point = (others >> 7) - has_point;
    plain &= ((others & (others - 1)) == 0) & (((digits ^ detail::each_byte<Word>('.' ^ '0')) & point) == 0) &
             (last >= size_t{has_point});
    digits = (digits & ~(before_point | point)) | (digits & before_point) << 8;
    // With a point there are at most 15 digits, so both numbers are exact and the quotient is rounded only once.
    const auto whole = static_cast<double>(static_cast<int64_t>(detail::digits_value(digits)));
    const auto bits = std::bit_cast<uint64_t>(whole / powers_of_ten[detail::bytes_above(others)]);
    if constexpr (std::same_as<T, float>) {
      // Rounding twice goes wrong only for a double that is halfway between two floats.
      plain &= (bits & 0x1FFF'FFFF) != 0x1000'0000;
    }
    return {static_cast<T>(std::bit_cast<double>(bits | uint64_t{negative} << 63)), plain};
  }
}

}  // namespace trotter
