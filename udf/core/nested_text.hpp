#pragma once

#include "runtime/vector/vector.hpp"

namespace trotter {

/// What `parse_nested_text` gives for a nested type: the same nesting, with `bytes` for every other value.
Type nested_text_type(Type type);

/// Reads `(a,b)`, `{(a),(b)}` and `[k#v]` as Pig's loaders do, guided by `type`. The result points into the text.
/// Malformed text gives null. So does an empty value in a map, but an empty field of a tuple is empty text.
Vector parse_nested_text(const Vector& text, Type type, Arena& arena);

}  // namespace trotter
