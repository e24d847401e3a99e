#pragma once

#include <array>
#include <cstdint>

namespace trotter {

__extension__ using Uint128 = unsigned __int128;

/// Each is exact.
inline constexpr double powers_of_ten[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                           1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/// All that 64 bits hold.
inline constexpr auto whole_powers_of_ten = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) {
    powers[i] = powers[i - 1] * 10;
  }
  return powers;
}();

}  // namespace trotter
