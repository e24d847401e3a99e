#pragma once

#include <bit>
#include <string_view>

#include "runtime/memory/bytes.hpp"

// Looking for one padded text in another.

namespace trotter {

inline bool starts_with_padded(std::string_view text, std::string_view prefix) {
  return text.size() >= prefix.size() && equal_padded({text.data(), prefix.size()}, prefix);
}

inline bool ends_with_padded(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && equal_padded({text.end() - suffix.size(), suffix.size()}, suffix);
}

/// It tries sixteen places at a time, and looks closer only where both the first byte and the last are right.
inline bool contains_padded(std::string_view text, std::string_view wanted) {
  if (wanted.empty()) {
    return true;
  }
  using Lanes [[gnu::vector_size(16)]] = char;
  for (size_t at = 0; at + wanted.size() <= text.size(); at += sizeof(Lanes)) {
    const char* const start = text.data() + at;
    const auto likely =
        (load<Lanes>(start) == wanted.front()) & (load<Lanes>(start + wanted.size() - 1) == wanted.back());
    const auto words = std::bit_cast<WordPair>(likely);
    if ((words.low | words.high) == 0) {
      continue;
    }
    for (size_t lane = 0; lane < sizeof(Lanes) && at + lane + wanted.size() <= text.size(); ++lane) {
      if (likely[lane] && equal_padded({start + lane, wanted.size()}, wanted)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace trotter
