#pragma once

#include <string_view>
#include <vector>

#include "runtime/vector/builder.hpp"
#include "storage/avro/binary.hpp"
#include "storage/avro/schema.hpp"

namespace trotter::avro {

/// How to copy a stored value into a builder, uninterpreted. This is the only part of reading that goes row by row.
struct Step {
  enum class Op : uint8_t {
    // The forms, which give `bytes` for any text, and an int for a symbol.
    null,
    boolean,
    int32,
    int64,
    float32,
    float64,
    bytes,
    fixed,
    symbol,
    /// A tuple. Each of `steps` fills its field, unless it skips.
    record,
    /// A list.
    array,
    /// A list of (key, value).
    map,
    /// A tuple with a field for each of `steps`. One is filled, and the others are null.
    choice,
    /// A dynamic value.
    boxed,
    /// Its one step reads `stored`, which ends with padding, and not the file.
    constant,
    /// It throws `stored` as the cause.
    refuse,
    // These give nothing.
    skip_number,
    skip_bytes,
    skip,
  };
  static constexpr uint8_t never_null = 0xFF;

  Op op = Op::null;
  /// If the value is in a union with null: the byte that says that it is null.
  uint8_t null_byte = never_null;
  /// Within its parent's tuple.
  uint32_t field = 0;
  const Schema* schema = nullptr;
  std::vector<Step> steps;
  std::string stored;
};

/// Adds `count` values. The bytes must be padded. Throws Malformed.
void run_steps(const Step& step, Cursor& bytes, size_t count, VectorBuilder& values);

}  // namespace trotter::avro
