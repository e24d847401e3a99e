#pragma once

#include <cstdint>
#include <optional>

namespace trotter {

/// An optional number, other than the lowest, that fits one register. GCC copies a std::optional through memory in a
/// way that stalls the processor, and a parser that passes many of them about runs several times slower.
class MaybeNumber {
 public:
  constexpr MaybeNumber(std::nullopt_t = std::nullopt) {}
  constexpr MaybeNumber(int64_t value) : value_{value} {}

  constexpr explicit operator bool() const { return value_ != none; }
  constexpr int64_t operator*() const { return value_; }
  [[nodiscard]] constexpr int64_t value_or(int64_t otherwise) const { return *this ? value_ : otherwise; }

 private:
  static constexpr int64_t none = INT64_MIN;

  int64_t value_ = none;
};

}  // namespace trotter
