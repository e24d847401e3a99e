#pragma once

#include <span>
#include <string_view>

#include "runtime/vector/vector.hpp"

// Rows as self-contained bytes with no pointers: the form in which operators keep them. It loses nothing.

namespace trotter {

/// The encoded rows, end to end in `storage`. The array of views is in `scratch`, which may be the same arena.
std::span<std::string_view> encode_rows(const Batch& batch, Arena& storage, Arena& scratch);

/// Decodes one column, and moves each cursor past it. Text points into the encoded rows, which must be padded.
Vector decode_column(Type type, std::span<const char*> cursors, Arena& arena);
Batch decode_rows(std::span<const Type> types, std::span<const char*> cursors, Arena& arena);

/// The end of an encoded row.
const char* skip_row(std::span<const Type> types, const char* row);

}  // namespace trotter
