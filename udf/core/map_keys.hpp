#pragma once

#include "runtime/vector/vector.hpp"

namespace trotter {

/// Turns ranges of (key, value) entries into true maps: of the entries that share a key, the last one stays.
/// Requires compact ranges. If no key is repeated, nothing is copied.
Vector drop_repeated_keys(const Vector& maps, Arena& arena);

}  // namespace trotter
