#pragma once

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string_view>

namespace trotter {

/// The magnitude 0.DIGITS times ten to the power `point`. The first digit is not 0, and zero has no digits.
class Digits {
 public:
  explicit Digits(std::string_view magnitude) {
    const std::string_view mantissa = magnitude.substr(0, magnitude.find('E'));
    if (mantissa.size() < magnitude.size()) {
      const char* exponent = mantissa.end() + 1;
      std::from_chars(exponent + (*exponent == '+'), magnitude.end(), point_);
    }
    point_ += static_cast<int64_t>(std::min(mantissa.find('.'), mantissa.size()));
    for (const char digit : mantissa) {
      if (digit == '0' && digits_.empty()) {
        --point_;
      } else if (digit != '.') {
        digits_.push_back(digit);
      }
    }
    point_ = digits_.empty() ? 1 : point_;
  }

  [[nodiscard]] int64_t point() const { return point_; }
  [[nodiscard]] char at(int64_t place) const {
    return place >= 0 && place < std::ssize(digits_) ? digits_[place] : '0';
  }

  /// How many digits there are, up to the last that is not 0.
  [[nodiscard]] int64_t size() const {
    return static_cast<int64_t>(std::string_view{digits_.data(), digits_.size()}.find_last_not_of('0') + 1);
  }
  /// Whether what follows this many digits is exactly a half.
  [[nodiscard]] bool is_tie(int64_t count) const { return at(count) == '5' && size() == count + 1; }

  /// Multiplies by a power of ten.
  void shift(int64_t places) { point_ += digits_.empty() ? 0 : places; }

  /// Rounds to this many digits. A half goes up, or else to the even neighbour.
  void keep(int64_t count, bool to_even = false) {
    const bool up = to_even && is_tie(count) ? at(count - 1) % 2 == 1 : at(count) >= '5';
    digits_.resize(std::clamp<int64_t>(count, 0, std::ssize(digits_)));
    if (!up) {
      return;
    }
    while (!digits_.empty() && digits_.back() == '9') {
      digits_.pop_back();
    }
    if (digits_.empty()) {
      digits_.push_back('0');
      ++point_;
    }
    ++digits_.back();
  }

 private:
  boost::container::small_vector<char, 32> digits_;
  int64_t point_ = 0;
};

}  // namespace trotter
