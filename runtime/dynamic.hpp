#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/memory/byte_buffer.hpp"
#include "runtime/memory/bytes.hpp"
#include "runtime/vector/vector.hpp"

namespace trotter {

/// Reads the slot of a `dynamic` vector: a value that carries its own type, and which operators move as plain text.
///
/// Null is no bytes. Otherwise a Kind byte comes first, then a fixed slot's bytes, or the text, or the members.
/// Every tuple has the kind `open_tuple`, and no value has the kind `dynamic`. Each member is a 32-bit size and a
/// dynamic value. A map's members are key, value, key, value and so on.
class Dynamic {
 public:
  class Iterator {
   public:
    explicit Iterator(const char* at) : at_{at} {}
    Dynamic operator*() const { return Dynamic{{at_ + 4, load<uint32_t>(at_)}}; }
    Iterator& operator++() {
      at_ += 4 + load<uint32_t>(at_);
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    const char* at_;
  };

  explicit Dynamic(std::string_view encoded) : encoded_{encoded} {}

  [[nodiscard]] bool is_null() const { return encoded_.empty(); }
  [[nodiscard]] std::string_view encoded() const { return encoded_; }

  // The rest require a value that is not null, of a kind that fits.
  [[nodiscard]] Kind kind() const { return static_cast<Kind>(encoded_[0]); }
  template <class T>
  [[nodiscard]] T fixed() const {
    return load<T>(encoded_.data() + 1);
  }
  [[nodiscard]] std::string_view text() const { return encoded_.substr(1); }
  [[nodiscard]] Iterator begin() const { return Iterator{encoded_.data() + 1}; }
  [[nodiscard]] Iterator end() const { return Iterator{encoded_.data() + encoded_.size()}; }
  /// The fields of a tuple, the tuples of a bag or the entries of a map.
  [[nodiscard]] size_t size() const;

 private:
  std::string_view encoded_;
};

/// Appends one member of a nested dynamic value: its size, then whatever `write()` appends to `out`.
template <class Write>
void append_member(ByteBuffer& out, Write&& write) {
  const size_t start = out.size();
  out.append_raw(uint32_t{0});
  write();
  store(out.data() + start, static_cast<uint32_t>(out.size() - start - 4));
}

/// Appends one row of any vector as a dynamic value.
void append_dynamic(const Vector& vector, size_t row, ByteBuffer& out);
Vector to_dynamic(const Vector& vector, Arena& arena);

}  // namespace trotter
