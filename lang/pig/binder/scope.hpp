#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/pig/binder/script.hpp"

namespace trotter::pig::binding {

struct SortKeys {
  std::vector<ExprPtr> keys;
  std::vector<SortOrder> orders;
};

/// Binds expressions over one row. A name is an alias of the FOREACH block, or else a field, or else whatever it is
/// in the enclosing scope, or else a relation that is used as a scalar. Mistakes throw Error.
class Scope {
 public:
  Scope(Script& script, const Relation& relation) : Scope{script, relation.row, relation.name} {}
  /// `owner` names the row in errors, and may be empty. `outer` must outlive this object.
  Scope(Script& script, Row row, std::string owner, const Scope* outer = nullptr);

  [[nodiscard]] Script& script() const { return script_; }
  [[nodiscard]] const Row& row() const { return row_; }
  /// The scope of one tuple of a bag.
  [[nodiscard]] Scope inside(const Loop& loop, const std::string& bag_name) const;
  void define(const std::string& alias, Term term);

  [[nodiscard]] Term bind(const ast::Expr& expr) const;
  /// As `bind`, where `*` and ranges give a term for each field.
  [[nodiscard]] std::vector<Term> bind_list(std::span<const ast::Expr> exprs) const;
  /// A boolean.
  [[nodiscard]] ExprPtr condition(const ast::Expr& expr) const;
  /// The long after LIMIT.
  [[nodiscard]] ExprPtr row_count(const ast::Expr& expr) const;
  [[nodiscard]] SortKeys sort_keys(std::span<const ast::SortKey> keys) const;
  /// The positions of a field, a position, a range or `*`. Without a schema, a range must have an end.
  [[nodiscard]] std::vector<size_t> positions(const ast::Expr& expr) const;

  // What `bind` does for the kinds of expression that use names.
  [[nodiscard]] Term field(const ast::Expr& expr) const;
  [[nodiscard]] Term project(const ast::Expr& expr) const;

 private:
  [[nodiscard]] std::optional<Term> find(const ast::Expr& name) const;
  [[nodiscard]] size_t position(const ast::Expr& expr) const;
  [[nodiscard]] Row pick(std::span<const ast::Expr> fields) const;
  [[nodiscard]] Term project_from(const Term& source, std::span<const ast::Expr> fields, const Span& span) const;
  [[noreturn]] void fail_no_field(const ast::Expr& name) const;

  Script& script_;
  Row row_;
  std::string owner_;
  const Scope* outer_;
  std::map<std::string, Term> aliases_;
};

/// A call of a function, or the braces or brackets that stand for one.
Term bind_call(const Scope& scope, const ast::Expr& expr);
/// A call of the built-in function `name`, whatever the script has DEFINEd.
Term call_builtin(Script& script, std::string name, const std::vector<Term>& arguments, const Span& span);
/// A bag, or a bytearray read as one. Throws Error, which names `user`, for any other type.
ExprPtr as_bag(const Term& term, std::string_view user, const Span& span);

}  // namespace trotter::pig::binding
