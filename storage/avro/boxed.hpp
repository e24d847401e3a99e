#pragma once

#include "runtime/dynamic.hpp"
#include "storage/avro/binary.hpp"
#include "storage/avro/schema.hpp"

// Values taken one at a time, by walking their schema: those that no column wants, and those that Pig has no one type
// for, such as unions and records that hold themselves. All that take bytes need them padded, and throw Malformed.

namespace trotter::avro {

void skip_value(const Schema& schema, Cursor& bytes, size_t depth = 0);

/// Appends the next value as a dynamic one. An array is a bag, whose items are put in tuples unless they are records.
void take_boxed(const Schema& schema, Cursor& bytes, ByteBuffer& out, Arena& arena, size_t depth = 0);

/// Appends a dynamic value in Avro's form. Gives false, having appended anything, if it does not fit the schema.
bool append_boxed(const Schema& schema, Dynamic value, ByteBuffer& out);

/// The number of an enum's symbol, or of a union's branch, of which there are `count`.
inline size_t take_index(Cursor& bytes, size_t count) {
  const size_t index = take_size(bytes);
  if (index >= count) [[unlikely]] {
    reject("a value is not one that its union or enum has");
  }
  return index;
}

inline int32_t take_int(Cursor& bytes) {
  const int64_t value = take_long(bytes);
  if (!std::in_range<int32_t>(value)) [[unlikely]] {
    reject("an int is out of range");
  }
  return static_cast<int32_t>(value);
}

inline bool take_boolean(Cursor& bytes) {
  const auto value = bytes.take_fixed<uint8_t>();
  if (value > 1) [[unlikely]] {
    reject("a boolean is neither true nor false");
  }
  return value == 1;
}

}  // namespace trotter::avro
