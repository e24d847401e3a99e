#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace trotter {

/// Each kind names the C++ type of a vector's slots.
enum class Kind : uint8_t {
  boolean,      ///< bool
  int32,        ///< int32_t
  int64,        ///< int64_t
  float32,      ///< float
  float64,      ///< double
  datetime,     ///< DateTime
  int128,       ///< Int128
  string,       ///< string_view of valid UTF-8
  bytes,        ///< string_view: a bytearray of plain bytes, which casts as text
  big_integer,  ///< string_view: the digits that Java's BigInteger prints
  big_decimal,  ///< string_view: the text that Java's BigDecimal prints
  dynamic,      ///< string_view: a bytearray that holds a value of any type (runtime/dynamic.hpp)
  tuple,        ///< no slots, and one child vector for each field
  open_tuple,   ///< Range: a tuple whose width varies, all of whose fields have the element type
  list,         ///< Range. A Pig bag is a list of tuples or of open tuples
  map,          ///< Range of (key, value) tuples with distinct keys, which in Pig are strings
};

/// Slots are aligned to only 8 bytes.
struct [[gnu::packed, gnu::aligned(8)]] Int128 {
  __int128 value;
};

/// What a kind's slots stand for, where a language tells several types apart. Operators go by the kind alone.
enum class Meaning : uint8_t {
  plain,
  null,          ///< boolean: the type of a bare NULL
  int8,          ///< int32
  int16,         ///< int32
  date,          ///< int32: days since 1970
  months,        ///< int32: an interval of years and months
  timestamp,     ///< int128: nanoseconds since 1970 on a clock with no zone
  nanoseconds,   ///< int128: an interval of days and time
  decimal,       ///< int128: the digits, of which there are at most `precision`, and `scale` follow the point
  fixed_char,    ///< string: at most `precision` characters, held without the spaces that pad it
  varying_char,  ///< string: at most `precision` characters
  binary,        ///< bytes that are not untyped text
  array,         ///< list whose order counts
  tagged_union,  ///< tuple: an int8 tag from 0, then one field for each alternative, all null but the tagged one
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
  static Type map(Type value, Type key = Kind::string);
  /// Requires a meaning whose kind does not nest.
  static Type of(Meaning meaning, int precision = 0, int scale = 0);
  static Type array(Type element);
  static Type tagged_union(const std::vector<Type>& alternatives);
  /// A list of tuples with these fields.
  static Type bag(std::vector<Field> fields, std::string tuple_name = {});

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] Meaning meaning() const;
  [[nodiscard]] int precision() const;
  [[nodiscard]] int scale() const;
  /// A tuple's fields; the one element of an open tuple, list or map; otherwise nothing.
  [[nodiscard]] std::span<const Field> fields() const;
  /// Requires is_ranged(). A map's element is the tuple (key, value).
  [[nodiscard]] Type element() const;
  /// Requires a map.
  [[nodiscard]] Type map_key() const;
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
  [[nodiscard]] bool is_untyped() const {
    return (kind() == Kind::bytes || kind() == Kind::dynamic) && meaning() == Meaning::plain;
  }
  [[nodiscard]] bool is_number() const;

  bool operator==(const Type&) const = default;
  /// Whatever the meaning.
  bool operator==(Kind other) const { return kind() == other; }
  bool operator==(Meaning other) const { return meaning() == other; }

 private:
  struct Node;
  explicit Type(const Node* node) : node_{node} {}
  static Type intern(Kind kind, std::vector<Field> fields, Meaning meaning = {}, int precision = 0, int scale = 0);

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
  Meaning meaning = Meaning::plain;
  int precision = 0;
  int scale = 0;
};

inline Meaning Type::meaning() const {
  return node_->meaning;
}
inline int Type::precision() const {
  return node_->precision;
}
inline int Type::scale() const {
  return node_->scale;
}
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
