#pragma once

#include "runtime/vector/vector.hpp"

namespace trotter::hive {

/// Turns ranges of (key, value) entries into true maps, whatever the type of the keys. A key that is repeated keeps
/// its first place and takes its last value.
Vector merge_repeated_keys(const Vector& maps, Arena& arena);

}  // namespace trotter::hive
