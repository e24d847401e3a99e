#pragma once

#include "runtime/time/java_clock.hpp"
#include "storage/table/serde/lazy_simple.hpp"
#include "udf/hive/decimal.hpp"

// LazyBinaryColumnarSerDe. A cell is one value, and is empty for a null. A value within another has a bit that says
// whether it is there, and starts with its size unless its type tells that.

namespace trotter::sequence {

/// An empty STRING's cell, which no UTF-8 text can be.
constexpr std::string_view empty_string_cell = "\xBF";
/// A timestamp's first word has 31 bits of its seconds, and this bit if more follows.
constexpr uint32_t timestamp_continues = 1U << 31;

/// A timestamp's nine digits of nanoseconds are stored backwards, so that round fractions are short.
constexpr int64_t reverse_nine_digits(int64_t digits) {
  int64_t reversed = 0;
  for (int count = 0; count < 9; ++count, digits /= 10) {
    reversed = reversed * 10 + digits % 10;
  }
  return reversed;
}

/// A decimal's digits as Java's BigInteger stores them, which is big-endian two's complement. It gives nothing if they
/// take more than 128 bits.
std::optional<hive::Wide> read_digits(std::string_view bytes);
/// Writes the fewest bytes that hold them with their sign, and returns the end.
char* put_digits(char* to, hive::Wide digits);

/// Timestamps are instants in no recorded zone, so `clock` must be the writer's. The decoder throws Malformed.
tables::CellCodec make_binary_decoder(std::vector<Field> columns, JavaClock clock);
tables::CellCodec make_binary_encoder(std::vector<Field> columns, JavaClock clock, tables::Unfit unfit);

}  // namespace trotter::sequence
