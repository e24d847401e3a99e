#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "udf/expr/shorthand.hpp"

// Rows of named expressions, with or without a schema, and the small expressions that every statement builds.

namespace trotter::pig::binding {

/// An expression, and the name that a field made of it would have.
struct Term {
  std::string name;
  ExprPtr expr;
  /// It is an open tuple that stands for its fields, as `*` does where there is no schema.
  bool spliced = false;

  [[nodiscard]] Type type() const { return expr->type; }
};

/// The fields of a relation or of a tuple. Copying is cheap.
class Row {
 public:
  /// If any term is spliced the row has no schema.
  explicit Row(std::vector<Term> terms = {});
  /// Requires a tuple or an open tuple.
  static Row of_tuple(const ExprPtr& tuple);
  /// One field with no name.
  static Row of_value(ExprPtr value);

  [[nodiscard]] bool has_schema() const { return terms().empty() || !terms()[0].spliced; }
  /// The fields or, without a schema, one spliced term.
  [[nodiscard]] const std::vector<Term>& terms() const { return fields_->terms; }
  [[nodiscard]] std::vector<ExprPtr> values() const;
  /// Requires a schema.
  [[nodiscard]] std::vector<Field> schema() const;
  /// The same names over other expressions, one for each term.
  [[nodiscard]] Row with_values(const std::vector<ExprPtr>& values) const;

  /// Requires a position within the schema, if there is one.
  [[nodiscard]] Term at(size_t position) const;
  /// The field of exactly this name, or else the one that has it after a `::`. Throws Error if several do.
  [[nodiscard]] std::optional<size_t> find(std::string_view name, const Span& span) const;
  /// Throws Error if two fields have one name.
  void check_distinct_names(const Span& span) const;

  /// The row as one value.
  [[nodiscard]] ExprPtr tuple() const;
  /// The row as an open tuple of `element`, which is `dynamic` unless `untyped_element()` is `bytes`.
  [[nodiscard]] ExprPtr open_tuple(Type element) const;
  /// The kind of bytearray that can hold any of the fields.
  [[nodiscard]] Type untyped_element() const;

 private:
  struct Fields {
    std::vector<Term> terms;
    /// Their positions, in the order of what follows any `::` in their names. The first `find` fills it in.
    std::vector<size_t> by_name;
  };

  std::shared_ptr<Fields> fields_;
};

/// What Pig puts before the fields that are flattened out of a value with no name.
constexpr std::string_view nameless_prefix = "null";

/// Appends the terms of `row`, with `prefix::` before each name.
void append_prefixed(std::vector<Term>& terms, const Row& row, std::string_view prefix);
/// Whether `name` is `something::tail`.
bool has_tail(std::string_view name, std::string_view tail);

/// The constant `{}`.
ExprPtr empty_bag();

ExprPtr is_empty(ExprPtr bag);
/// The first `count` tuples, where `count` is a long.
ExprPtr head_of(ExprPtr bag, ExprPtr count);

}  // namespace trotter::pig::binding
