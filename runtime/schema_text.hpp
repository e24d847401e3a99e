#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/type.hpp"

/// Reads Pig's spelling of types and schemas. What the text leaves open is Kind::bytes: a field with no type, the
/// values of `map[]`, and the elements of `tuple()` (an open tuple) and of `bag{}` (a list of open tuples).
/// As in Pig, a field that has only a type is named `val_0`, `tuple_0`, `bag_0` or `map_0`, and so on.
namespace trotter {

/// `a:int, b:{(x, y:long)}`. Throws Error.
std::vector<Field> parse_schema(std::string_view text);

/// `int` or `map[chararray]`. The fields of `tuple(int, long)` get no names. Throws Error.
Type parse_type(std::string_view text);

/// `val_`, `tuple_`, `bag_` or `map_`.
std::string_view invented_name_stem(Type type);

/// Reads a schema or type at the start of a longer text, and skips Pig Latin's comments. When a call throws Error,
/// `offset` is at the fault.
class SchemaReader {
 public:
  struct Entry {
    Field field;
    bool has_type = false;
    /// The part of the text that declares it.
    std::string_view written;
  };

  explicit SchemaReader(std::string_view text) : text_{text} {}

  /// What follows AS: one field, or any number of them in parentheses.
  std::vector<Entry> read_clause();
  /// One or more fields, with commas between them.
  std::vector<Entry> read_fields();
  /// As `parse_type` does.
  Type read_bare_type();
  void expect_end();

  /// How much of the text has been read.
  [[nodiscard]] size_t offset() const { return offset_; }

 private:
  Entry read_field(std::span<const Entry> earlier);
  Type read_type();
  Type read_tuple();
  Type read_bag();
  Type read_map();
  std::string_view take_label();
  [[nodiscard]] std::string_view upcoming() const;
  [[nodiscard]] std::string_view next_word() const;
  void advance_past(std::string_view part);
  bool take(char symbol);
  void expect(char symbol, std::string_view expected);
  [[noreturn]] void fail_expecting(std::string_view expected, std::string hint = {});

  std::string_view text_;
  size_t offset_ = 0;
  size_t depth_ = 0;
  bool invent_names_ = true;
};

}  // namespace trotter
