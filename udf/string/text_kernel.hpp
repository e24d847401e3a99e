#pragma once

#include <string_view>

#include "runtime/memory/bytes.hpp"
#include "runtime/text/utf8.hpp"
#include "runtime/vector/builder.hpp"
#include "udf/scalar.hpp"

// What the string functions share beyond udf/scalar.hpp.

namespace trotter {

/// `utf8::is_ascii` for padded text, with no loop if it is short.
inline bool is_ascii_padded(std::string_view text) {
  if (text.size() > 16) {
    return utf8::is_ascii(text);
  }
  const WordPair head = load_head(text);
  return ((head.low | head.high) & 0x8080'8080'8080'8080) == 0;
}

/// Java's `String.trim`: without the spaces and control characters at each end.
std::string_view java_trim(std::string_view text);

/// Whether every textual column is known to be ASCII.
bool all_ascii(const Batch& arguments);

/// For a function whose result is ASCII if its arguments are: passes on `Vector::ascii`.
BoundFunction keeping_ascii(BoundFunction function);
Overload keeping_ascii(Overload overload);

/// The text of an argument that is a constant chararray and not null. It lives as long as the argument.
std::optional<std::string_view> constant_text(const Argument& argument);

/// The one constructor argument of a call, or `otherwise`. Throws Error if there are more.
std::string_view only_option(const Call& call, std::string_view otherwise);

/// `open_tuple(string)`, or a bag whose tuples hold one string each, from ranges of `parts`.
Vector parts_vector(Type type, std::span<const Range> ranges, const uint8_t* nulls, const Vector& parts, Arena& arena);

/// Makes a `parts_vector` row by row. `fill(row, parts)` appends a row's strings, or appends none and returns false to
/// make it null. It is not called where an argument is null. `ascii` says that all the strings will be ASCII.
template <class Fill>
Vector map_to_parts(Type type, const Batch& arguments, bool ascii, Arena& arena, Fill&& fill) {
  const uint8_t* skipped = any_nulls(arguments, arena);
  const auto ranges = arena.allocate_span<Range>(arguments.rows);
  auto* nulls = arena.allocate<uint8_t>(arguments.rows);
  bool any_null = false;
  VectorBuilder parts{Kind::string, arena, arguments.rows * 4};
  for (size_t row = 0; row < arguments.rows; ++row) {
    const auto start = static_cast<uint32_t>(parts.size());
    nulls[row] = (skipped && skipped[row]) || !fill(row, parts);
    any_null |= nulls[row];
    ranges[row] = {start, static_cast<uint32_t>(parts.size() - start)};
  }
  Vector strings = parts.finish();
  strings.ascii = ascii;
  return parts_vector(type, ranges, any_null ? nulls : nullptr, strings, arena);
}

template <class Slot>
void append_optional(std::optional<Slot> value, VectorBuilder& out) {
  if (value) {
    out.append(*value);
  } else {
    out.append_null();
  }
}

}  // namespace trotter
