#pragma once

#include <cstdint>

namespace trotter {

/// An instant in milliseconds and the zone it is shown in, packed into one word. It compares by instant alone.
class DateTime {
 public:
  /// Zone codes are twelve bits wide and 0 is UTC. runtime/time/zone.hpp gives the others their meaning.
  static constexpr int zone_bits = 12;

  DateTime() = default;
  /// Requires that `millis` fits in 52 bits: some 71,000 years either side of 1970.
  constexpr DateTime(int64_t millis, uint16_t zone) : bits_{millis << zone_bits | zone} {}

  [[nodiscard]] constexpr int64_t millis() const { return bits_ >> zone_bits; }
  [[nodiscard]] constexpr uint16_t zone() const { return bits_ & ((1 << zone_bits) - 1); }

 private:
  int64_t bits_;
};

}  // namespace trotter
