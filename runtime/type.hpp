#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace trotter {

/// Each kind names the C++ type of a vector's slots. Dynamic values store these numbers, so add only at the end.
enum class Kind : uint8_t {
  boolean,      ///< bool
  int32,        ///< int32_t
  int64,        ///< int64_t
  float32,      ///< float
  float64,      ///< double
  datetime,     ///< DateTime
  string,       ///< string_view of valid UTF-8
  bytes,        ///< string_view: a bytearray of plain bytes, which casts as text
  big_integer,  ///< string_view: the digits that Java's BigInteger prints
  big_decimal,  ///< string_view: the text that Java's BigDecimal prints
  dynamic,      ///< string_view: a bytearray that holds a value of any type (runtime/dynamic.hpp)
  tuple,        ///< no slots, and one child vector for each field
  open_tuple,   ///< Range: a tuple whose width varies, all of whose fields have the element type
  list,         ///< Range. A Pig bag is a list of tuples or of open tuples
  map,          ///< Range of (key, value) tuples with distinct keys, which are strings
};

struct Field;

/// An immutable, interned type: a pointer, so copy it freely. Equality includes the names of nested fields.
class Type {
 public:
  /// Requires a kind that does not nest.
  Type(Kind kind = Kind::bytes);

  static Type tuple(std::vector<Field> fields);
  static Type open_tuple(Type element);
  /// `element_name` is only shown, as `row` is in `{row: (x: int)}`.
  static Type list(Type element, std::string element_name = {});
  static Type map(Type value);
  /// A list of tuples with these fields.
  static Type bag(std::vector<Field> fields, std::string tuple_name = {});

  [[nodiscard]] Kind kind() const;
  /// A tuple's fields; the one element of an open tuple, list or map; otherwise nothing.
  [[nodiscard]] std::span<const Field> fields() const;
  /// Requires is_ranged(). A map's element is the tuple (key, value).
  [[nodiscard]] Type element() const;
  /// Requires a map.
  [[nodiscard]] Type map_value() const;
  /// This type with no names. Vectors of one shape are interchangeable.
  [[nodiscard]] Type shape() const;
  /// Bytes in one slot of a vector.
  [[nodiscard]] size_t width() const;

  [[nodiscard]] bool is_textual() const { return kind() >= Kind::string && kind() <= Kind::dynamic; }
  [[nodiscard]] bool is_ranged() const { return kind() >= Kind::open_tuple; }
  [[nodiscard]] bool is_nested() const { return kind() >= Kind::tuple; }
  [[nodiscard]] bool is_tuple() const { return kind() == Kind::tuple || kind() == Kind::open_tuple; }
  /// What Pig calls a bytearray.
  [[nodiscard]] bool is_untyped() const { return kind() == Kind::bytes || kind() == Kind::dynamic; }
  [[nodiscard]] bool is_number() const;

  bool operator==(const Type&) const = default;
  bool operator==(Kind other) const { return kind() == other; }

 private:
  struct Node;
  explicit Type(const Node* node) : node_{node} {}
  static Type intern(Kind kind, std::vector<Field> fields);

  const Node* node_;
};

/// An empty name means that the field has none.
struct Field {
  std::string name;
  Type type;

  bool operator==(const Field&) const = default;
};

struct Type::Node {
  Kind kind;
  size_t width;
  const Node* shape;
  std::vector<Field> fields;
};

inline Kind Type::kind() const {
  return node_->kind;
}
inline std::span<const Field> Type::fields() const {
  return node_->fields;
}
inline Type Type::element() const {
  return node_->fields[0].type;
}
inline Type Type::shape() const {
  return Type{node_->shape};
}
inline size_t Type::width() const {
  return node_->width;
}

/// As Pig's DESCRIBE prints it: `int`, `(x: int,y: bytearray)`, `{(x: int)}`, `map[]`.
std::string spell(Type type);
/// `x: int,chararray`, with no brackets.
std::string spell(std::span<const Field> fields);

}  // namespace trotter
