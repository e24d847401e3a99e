#pragma once

#include <string_view>

#include "runtime/memory/bytes.hpp"

// Looking for one padded text at an end of another.

namespace trotter {

inline bool starts_with_padded(std::string_view text, std::string_view prefix) {
  return text.size() >= prefix.size() && equal_padded({text.data(), prefix.size()}, prefix);
}

inline bool ends_with_padded(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && equal_padded({text.end() - suffix.size(), suffix.size()}, suffix);
}

}  // namespace trotter
