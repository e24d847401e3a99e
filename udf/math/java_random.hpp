#pragma once

#include <cstdint>

namespace trotter {

/// The sequence of java.util.Random, so that a script with a seed gets Java's numbers.
class JavaRandom {
 public:
  explicit JavaRandom(int64_t seed) : state_{static_cast<uint64_t>(seed) ^ multiplier} {}

  /// Up to 32 random bits.
  uint32_t next_bits(int bits) {
    state_ = state_ * multiplier + increment;
    return state_ << 16 >> (64 - bits);
  }

  /// From 0 up to 1.
  double next_double() {
    const int64_t high = next_bits(26);
    return static_cast<double>(high << 27 | next_bits(27)) * 0x1p-53;
  }

  /// Does the work of `count` calls of `next_double` in a few dozen steps, by squaring the step.
  void skip_doubles(uint64_t count) {
    uint64_t times = multiplier;
    uint64_t plus = increment;
    for (uint64_t steps = count * 2; steps != 0; steps /= 2) {
      state_ = steps % 2 == 1 ? state_ * times + plus : state_;
      plus *= times + 1;
      times *= times;
    }
  }

 private:
  static constexpr uint64_t multiplier = 0x5'DEEC'E66D;
  static constexpr uint64_t increment = 11;

  /// Only the low 48 bits count.
  uint64_t state_;
};

}  // namespace trotter
