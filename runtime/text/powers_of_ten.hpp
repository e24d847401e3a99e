#pragma once

#include <array>
#include <cstdint>

namespace trotter {

/// All that 64 bits hold.
inline constexpr auto whole_powers_of_ten = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) {
    powers[i] = powers[i - 1] * 10;
  }
  return powers;
}();

}  // namespace trotter
