#pragma once

#include "runtime/memory/byte_buffer.hpp"
#include "runtime/vector/vector.hpp"

namespace trotter {

/// Appends one value of any type as Pig prints it: `1.0E7`, `(a,b)`, `{(a),(b)}`, `[k#v]`, and nothing for null.
void append_text(const Vector& vector, size_t row, ByteBuffer& out);

/// That text for every row, as a `bytes` vector with the same nulls. Text that prints as itself is not copied.
Vector to_text(const Vector& vector, Arena& arena);

}  // namespace trotter
