#pragma once

#include <string>
#include <string_view>

#include "runtime/vector/vector.hpp"

namespace trotter {

/// One value that owns its bytes: a constant in a plan. Rows of data are never held this way.
class Value {
 public:
  /// A null.
  Value() = default;
  explicit Value(Type type) : type_{type} {}
  Value(const Vector& vector, size_t row);

  /// `T` is the slot of `type`, which must not nest.
  template <class T>
  static Value of(Type type, T slot) {
    return of_slot(type, &slot);
  }
  static Value text(std::string_view text) { return of(Kind::string, text); }

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] bool is_null() const { return encoded_.empty(); }
  /// The slot of a value that is not null and does not nest. Text lives as long as this object.
  template <class T>
  [[nodiscard]] T as() const {
    T slot{};
    read_slot(&slot);
    return slot;
  }
  /// The value `rows` times over. Its text lives as long as this object.
  [[nodiscard]] Vector repeat(size_t rows, Arena& arena) const;

  bool operator==(const Value&) const = default;
  [[nodiscard]] size_t hash() const;

 private:
  static Value of_slot(Type type, const void* slot);
  void read_slot(void* slot) const;

  Type type_;
  std::string encoded_;
};

}  // namespace trotter
