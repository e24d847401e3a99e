#pragma once

#include "udf/function.hpp"

// Hive's casts, on whole vectors. A value that will not convert gives null: no cast fails once it is bound.

namespace trotter::hive {

/// Whether there is such a cast. Arrays, maps, structs and unions are cast member by member.
bool can_cast(Type from, Type to);

/// A function from a vector of `from` to a vector of `to`. Text in the result may point into the argument.
using Cast = std::function<Vector(const Vector& values, Arena& arena)>;

/// `environment` gives the time zone in which timestamps become numbers and back; it may be null. Throws Error unless
/// `can_cast`.
Cast bind_cast(Type from, Type to, const Environment* environment = nullptr);

}  // namespace trotter::hive
