#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/hive/syntax/query.hpp"
#include "lang/plan/plan.hpp"

namespace trotter::hive::binding {

class Groups;
class Scope;
struct CommonTables;

/// A column as a query sees it.
struct Term {
  enum class Reach : uint8_t {
    everywhere,
    /// A virtual column, which no `*` includes.
    by_name,
    /// One side's copy of a USING column.
    through_table,
  };

  std::string name;
  ExprPtr value;
  /// The name or alias of its table, if it has one.
  std::string table;
  /// Set only if its table has no alias.
  std::string database;
  Reach reach = Reach::everywhere;
};

struct Relation {
  plan::NodeId node{};
  /// Each value is a column of the node, or a constant.
  std::vector<Term> terms;
  /// In a correlated subquery: conditions that read the outer query's row too, and so have not been applied. The
  /// subquery's rows for an outer row are those that meet them.
  std::vector<ExprPtr> correlations;
  /// Whether the rows were sorted or distributed, so that one TRANSFORM process must see them all, in order.
  bool arranged = false;
};

/// All that a query can see besides its own columns.
struct Context {
  plan::Plan* plan = nullptr;
  const Environment* environment = nullptr;
  /// Where names with no database are looked up.
  std::string database;
  CommonTables* common_tables = nullptr;
  /// The query in whose expression this one stands.
  Scope* outer = nullptr;
  /// The FROM clause that the branches of a multi-insert share, and its rows.
  const ast::Source* shared_source = nullptr;
  const Relation* shared_rows = nullptr;
  /// How many views, common tables and macros are being expanded.
  size_t expansions = 0;
  /// How many the statement has expanded in all.
  std::shared_ptr<size_t> all_expansions = std::make_shared<size_t>();

  /// The context of a view's, common table's or macro's body. Throws Error if they nest or multiply without end.
  [[nodiscard]] Context expanding(std::string_view name, const Span& span) const;
};

struct SortKeys {
  std::vector<ExprPtr> keys;
  std::vector<SortOrder> orders;
};

/// The rows of one SELECT as its clauses are applied, and what names mean there.
/// Binding an expression may add nodes, as a subquery does, so read `node()` only after binding what a new node needs.
class Scope {
 public:
  /// Whether a name means a select item or an input column, when it could mean either.
  enum class Precedence : uint8_t { aliases, columns };
  /// A select item by name. It has a value, or else syntax that is bound when it is used.
  struct Alias {
    std::string name;
    ExprPtr value;
    const ast::Expr* syntax = nullptr;
  };

  Scope(Context context, Relation rows);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] plan::Plan& plan() const { return *context_.plan; }
  [[nodiscard]] const Environment& environment() const { return *context_.environment; }
  [[nodiscard]] plan::NodeId node() const { return rows_.node; }
  [[nodiscard]] bool arranged() const { return rows_.arranged; }
  /// The columns of the FROM clause. After grouping, their values are no longer at hand.
  [[nodiscard]] const std::vector<Term>& terms() const { return rows_.terms; }

  /// Makes `node`, which reads `node()`, the current one.
  void add(plan::Node node) { rows_.node = plan().add(std::move(node)); }
  /// `values` as columns of the current node, or as constants.
  std::vector<ExprPtr> hold(std::vector<ExprPtr> values);
  /// For a node that does not pass columns on: has `replace` change each value that names can lead to.
  void replace_values(const std::function<void(ExprPtr&)>& replace);
  /// The current rows, with `terms`, whose values may be any expressions. The scope is not used after this.
  Relation finish(std::vector<Term> terms);

  // Expressions

  ExprPtr bind(const ast::Expr& expr);
  /// As `bind`, but it must be a BOOLEAN. `clause` is for the error.
  ExprPtr bind_condition(const ast::Expr& expr, std::string_view clause);
  /// A call's arguments, where `*` stands for every column.
  std::vector<ExprPtr> bind_arguments(std::span<const ast::Expr> arguments);
  SortKeys bind_sort_keys(std::span<const ast::SortKey> keys);
  /// Makes `bind` give `value` for this very node of the syntax tree.
  void define(const ast::Expr& expr, ExprPtr value) { defined_[&expr] = std::move(value); }

  // Names

  /// The term that `a`, `t.a` or `d.t.a` names, or null if it names none or several.
  [[nodiscard]] const Term* find(const ast::Expr& name) const;
  /// The value of a name here or in an outer query, or null. Throws Error if it is ambiguous or was not grouped.
  ExprPtr lookup(const ast::Expr& name);
  /// Throws the Error for a name that `lookup` did not find.
  [[noreturn]] void fail_unknown(const ast::Expr& name) const;
  /// The terms that `*`, `t.*` or a pattern stands for, or nothing if `expr` is none of these.
  [[nodiscard]] std::optional<std::vector<const Term*>> expand(const ast::Expr& expr) const;
  /// Throws Error at `span` if the rows were grouped, and not by `term`.
  [[nodiscard]] ExprPtr value_of(const Term& term, const Span& span) const;
  void show_aliases(std::vector<Alias> aliases, Precedence precedence);

  // Grouping

  /// Null until the rows are grouped.
  [[nodiscard]] Groups* groups() const { return groups_.get(); }
  void set_groups(std::shared_ptr<Groups> groups);

  // Correlation

  /// As `bind`, but columns of the outer query are left in the result for the caller to deal with.
  ExprPtr bind_open(const ast::Expr& expr);
  /// What `bind_there` gives in the outer query, as a value that this one can read; or null if it gives null.
  ExprPtr from_outer(const std::function<ExprPtr(Scope&)>& bind_there);
  /// Keeps the rows that meet all the conditions. Those that read the outer query become correlations.
  void keep(std::span<const ExprPtr> conditions);
  [[nodiscard]] bool is_correlated() const { return domain_ || !rows_.correlations.empty(); }
  /// Makes `aggregate`, whose one input is the current node, the current node. In a correlated subquery it gains keys
  /// that keep the rows of different outer rows apart.
  void add_aggregate(plan::Aggregate aggregate);
  /// After an aggregate with no keys of its own: gives a row of nulls to each outer row that has none.
  void pad_for_outer_rows();

 private:
  /// The distinct values of some of the outer query's columns. Joined to a subquery's rows, it lets any operator there
  /// read them.
  struct Domain {
    plan::NodeId aggregate{};
    /// Each outer column, and the domain's copy.
    std::vector<std::pair<ExprPtr, ExprPtr>> columns;
  };

  [[nodiscard]] std::vector<const Term*> matches(const ast::Expr& name) const;
  ExprPtr lookup_alias(const ast::Expr& name);
  /// `expr` with the domain's copies in place of the outer query's columns.
  ExprPtr localise(const ExprPtr& expr);
  ExprPtr domain_column(const ExprPtr& outer_column);
  /// Applies the correlations to the domain, and leaves only equalities between it and the outer row.
  void close_domain();

  Context context_;
  Relation rows_;
  /// The positions of its terms, in the order of their names.
  std::vector<size_t> by_name_;
  std::map<const ast::Expr*, ExprPtr> defined_;
  std::vector<Alias> aliases_;
  Precedence precedence_ = Precedence::columns;
  std::shared_ptr<Groups> groups_;
  std::optional<Domain> domain_;
  bool open_ = false;
};

}  // namespace trotter::hive::binding
