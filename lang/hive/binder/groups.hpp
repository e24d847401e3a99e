#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "lang/hive/binder/scope.hpp"

namespace trotter::hive::binding {

/// An item of a select list, or a key. It has syntax, or is a column that `*` stood for, or both.
struct Item {
  const ast::Expr* syntax = nullptr;
  /// One of the scope's own terms.
  const Term* term = nullptr;
  Span span;
  /// What it is called in the result, and the table that its heading shows.
  std::string name;
  std::string table;

  static Item of(const Scope& scope, const ast::Expr& expr) { return {&expr, scope.find(expr), expr.span}; }
  ExprPtr bind(Scope& scope) const { return syntax ? scope.bind(*syntax) : scope.value_of(*term, span); }
};

/// What can be read once a scope's rows are grouped: the keys, and aggregates of the rows that were.
class Groups {
 public:
  /// Groups `scope` by `keys`, which are those of `clause` if there is one. `calls` are the query's aggregates.
  /// If the scope is correlated and has no keys, an outer row may be left without a group, where each aggregate's
  /// column is null: the caller pads those rows, and `aggregate` then gives the value for no rows.
  static void group(Scope& scope, std::vector<Item> keys, const ast::GroupBy* clause,
                    std::span<const ast::Expr* const> calls);
  /// SELECT DISTINCT. Gives what each of `values`, which are those of `items`, has become.
  static std::vector<ExprPtr> make_distinct(Scope& scope, std::vector<Item> items, std::vector<ExprPtr> values);

  /// Null if `term` is not a key.
  [[nodiscard]] ExprPtr key_for(const Term& term) const;
  /// Null if `expr` is not a key, or is a column's name, which may yet be an alias.
  [[nodiscard]] ExprPtr key_for(const Scope& scope, const ast::Expr& expr) const;
  [[noreturn]] void fail_not_grouped(const Term& term, const Span& span) const;

  /// See Scope::replace_values.
  void replace_values(const std::function<void(ExprPtr&)>& replace);

  ExprPtr aggregate(const Scope& scope, const ast::Expr& call);
  [[nodiscard]] ExprPtr grouping_id() const;
  /// A call of `grouping`.
  [[nodiscard]] ExprPtr grouping(const Scope& scope, const ast::Expr& call) const;

 private:
  struct Result {
    const ast::Expr* call;
    ExprPtr value;
    ExprPtr of_no_rows;
  };

  [[nodiscard]] std::optional<size_t> key_position(const Scope& scope, const ast::Expr& expr) const;
  /// For each grouping set, a bit for each key that it leaves out, with the first key highest.
  std::vector<int64_t> grouping_masks(const Scope& scope, const ast::GroupBy& clause);
  std::vector<ExprPtr> repeat_for_sets(Scope& rows, std::vector<ExprPtr> keys, std::span<const int64_t> masks);
  [[nodiscard]] const Result* find_result(const Scope& scope, const ast::Expr& call) const;
  void add_result(Scope& rows, const ast::Expr& call);
  ExprPtr add_measure(plan::Plan& plan, Application aggregate);
  ExprPtr add_distinct_measure(Scope& rows, const ast::Expr& call, std::vector<ExprPtr> arguments);

  std::vector<Item> keys_;
  std::vector<ExprPtr> key_values_;
  /// A long. Null without grouping sets.
  ExprPtr mask_;
  /// By a hash of their calls.
  std::multimap<size_t, Result> results_;
  bool padded_ = false;
  /// Whether a new aggregate's column would no longer reach the current node.
  bool closed_ = false;

  /// The rows before grouping, for aggregates that turn up later. Nothing after SELECT DISTINCT.
  std::optional<Scope> rows_;
  std::vector<plan::Aggregate::Measure> measures_;
  plan::NodeId aggregate_node_{};
  /// The aggregates with DISTINCT, which are computed from what the Aggregate collects.
  std::vector<plan::Assignment> reductions_;
  plan::NodeId reduce_node_{};
};

}  // namespace trotter::hive::binding
