#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/dynamic.hpp"

// Values in the bytes of Pig's BinStorage: a type's number, then what Java's DataOutput writes for it.

namespace trotter::datum {

void append(Dynamic value, ByteBuffer& out);
void append_long(uint64_t value, ByteBuffer& out);
/// Starts a tuple. Its fields follow.
void append_tuple_head(size_t width, ByteBuffer& out);

/// Reads values from bytes that may be damaged or cut short. After a fault, it reads nothing more.
class Reader {
 public:
  enum class Fault : uint8_t { none, cut_short, malformed };

  /// The bytes must be padded.
  explicit Reader(std::string_view bytes) : rest_{bytes} {}

  /// Passes over `bytes`, which must come next.
  void expect(std::string_view bytes);
  /// The width of the tuple that must come next. Its fields follow.
  size_t take_tuple_head();
  void skip(size_t depth = 0);
  /// Appends the next value as a dynamic one.
  void take(ByteBuffer& out, Arena& arena, size_t depth = 0);

  [[nodiscard]] bool good() const { return fault_ == Fault::none; }
  [[nodiscard]] Fault fault() const { return fault_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  /// What comes before a value's members.
  struct Head {
    uint8_t code;
    std::string_view bytes;
    uint64_t members = 0;
  };

  Head take_head(size_t depth);
  std::string_view take_bytes(size_t size);
  template <class T>
  T take_number();
  void stop(Fault fault);
  void append_scalar(const Head& head, ByteBuffer& out, Arena& arena);

  std::string_view rest_;
  Fault fault_ = Fault::none;
};

}  // namespace trotter::datum
