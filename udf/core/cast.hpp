#pragma once

#include <cstdint>

#include "runtime/vector/vector.hpp"

namespace trotter {

/// Whether there is a cast between two types. Some values may still give null, as a tuple of another width does.
bool can_cast(Type from, Type to);

/// Casts by Pig's rules, sharing what memory it can. Text that does not read as the type gives null.
/// A datetime that names no zone gets the zone with the code `default_zone`. Requires `can_cast`.
Vector cast_vector(const Vector& vector, Type to, Arena& arena, uint16_t default_zone = 0);

}  // namespace trotter
