#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/memory/byte_buffer.hpp"

// Numbers and text as Hadoop's Writables spell them: big-endian, or in a "vint" of one to nine bytes.

namespace trotter::sequence {

/// Thrown for bytes that break the format. The scan turns it into an Error that names the file and the place.
struct Malformed {
  std::string cause;
  /// Set if more bytes would have mended it: the end of those that there were.
  const char* ran_out_at = nullptr;
};

/// Throws Malformed.
[[noreturn]] void reject(std::string_view cause, const char* ran_out_at = nullptr);

/// Takes values from the front of some bytes, and throws Malformed sooner than pass their end.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes = {}) : rest_{bytes} {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool empty() const { return rest_.empty(); }

  /// A negative size converts to one that is too large.
  std::string_view take(size_t size) {
    if (size > rest_.size()) [[unlikely]] {
      reject("a length is greater than the data that follows it", rest_.data() + rest_.size());
    }
    const std::string_view taken{rest_.data(), size};
    rest_.remove_prefix(size);
    return taken;
  }
  template <class Integer>
  Integer take_fixed() {
    return std::byteswap(load<Integer>(take(sizeof(Integer)).data()));
  }
  int64_t take_vint() {
    const auto first = take_fixed<int8_t>();
    if (first >= -112) {
      return first;
    }
    const bool negative = first < -120;
    uint64_t bits = 0;
    for (const char byte : take((negative ? -120 : -112) - first)) {
      bits = bits << 8 | static_cast<uint8_t>(byte);
    }
    return static_cast<int64_t>(negative ? ~bits : bits);
  }
  /// Bytes that follow their size, which is a vint.
  std::string_view take_text() { return take(take_vint()); }

  void expect_end() const {
    if (!empty()) [[unlikely]] {
      reject("a length is less than the data that follows it");
    }
  }

 private:
  std::string_view rest_;
};

constexpr size_t longest_vint = 9;

/// These two return the end of what they wrote.
template <class Integer>
char* put_fixed(char* to, Integer value) {
  return store(to, std::byteswap(value));
}

/// It may overwrite `longest_vint` bytes.
inline char* put_vint(char* to, int64_t value) {
  if (value >= -112 && value <= 127) {
    return store(to, static_cast<int8_t>(value));
  }
  const auto bits = static_cast<uint64_t>(value < 0 ? ~value : value);
  const int size = (static_cast<int>(std::bit_width(bits)) + 7) / 8;
  *to++ = static_cast<char>((value < 0 ? -120 : -112) - size);
  put_fixed(to, bits << (64 - 8 * size));
  return to + size;
}

inline void append_vint(int64_t value, ByteBuffer& out) {
  out.commit(put_vint(out.reserve(longest_vint), value));
}

inline void append_text(std::string_view text, ByteBuffer& out) {
  append_vint(std::ssize(text), out);
  out.append(text);
}

/// A size as the 32 bits that the formats have for it. Throws Error if it does not fit.
int32_t checked_size(size_t size);

inline void append_size(size_t size, ByteBuffer& out) {
  out.append_raw(std::byteswap(checked_size(size)));
}

}  // namespace trotter::sequence
