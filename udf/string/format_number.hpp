#pragma once

#include <string_view>

#include "runtime/memory/byte_buffer.hpp"
#include "udf/string/java_format.hpp"

namespace trotter {

/// Appends `%d`, `%e`, `%f` or `%g` of a number in decimal text, such as `-12`, `1.5E-7` or `NaN`.
/// As in Java, it is these digits that are rounded, half up. Of the padding, it adds only zeros.
void append_formatted_decimal(const FormatSpecifier& specifier, std::string_view number, ByteBuffer& out);

/// Appends `%o` or `%x` likewise.
void append_formatted_bits(const FormatSpecifier& specifier, uint64_t bits, ByteBuffer& out);

/// Inserts `count` of `filler` at `position`.
void insert_filler(size_t position, size_t count, char filler, ByteBuffer& out);

}  // namespace trotter
