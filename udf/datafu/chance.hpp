#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/memory/arena.hpp"

// Random values that differ from run to run and from thread to thread. They are not fit for secrets.

namespace trotter {

/// Above 0 and below 1.
double random_fraction();
/// Requires `least <= most`, and includes both.
int32_t random_between(int32_t least, int32_t most);
/// A version 4 UUID in lower case.
std::string_view random_uuid(Arena& arena);

}  // namespace trotter
