#pragma once

#include <string>

namespace trotter::lua {

/// Text that a loader gave for a field, or a member of one, and that became null because it is not of that type.
struct Misread {
  size_t field = 0;
  std::string text;
};

}  // namespace trotter::lua
