#pragma once

#include "runtime/memory/byte_buffer.hpp"
#include "runtime/vector/vector.hpp"

// Hive's values as text, and back, on whole vectors. Results may point into the argument's text.

namespace trotter::hive {

/// Reads fields as LazySimpleSerDe does. `fields` is bytes or strings, already unescaped and null where they hold the
/// null marker; `type` does not nest. A field that does not parse gives null. Bytes that are not UTF-8 are repaired
/// unless `fields.ascii` is set, CHAR and VARCHAR are cut to their length, and BINARY is decoded if it is Base64.
/// With `short_booleans`, `t`, `f`, `1` and `0` are booleans too.
Vector from_file_text(const Vector& fields, Type type, Arena& arena, bool short_booleans = false);

/// The fields that LazySimpleSerDe writes for values that do not nest, before escaping: a vector of strings, which is
/// null (and so empty) where `values` is. CHAR is padded, DECIMAL has its whole scale, and BINARY is Base64.
Vector to_file_text(const Vector& values, Arena& arena);

/// DECIMAL values with no zeros at the end of their fractions, as a cast to STRING gives them.
Vector to_short_decimal_text(const Vector& decimals, Arena& arena);

/// What the console shows, and TRANSFORM sends, for values of any type: as in a file, except that BINARY is its own
/// bytes and collections are JSON. It is a vector of bytes, which is null where `values` is.
Vector to_console_text(const Vector& values, Arena& arena);

/// Hive's JSON for values of any type: a vector of strings with no nulls, as a null is `null`.
Vector to_json_text(const Vector& values, Arena& arena);

/// Appends `text` in quotes, escaping only what JSON requires.
void append_json_string(std::string_view text, ByteBuffer& out);

}  // namespace trotter::hive
