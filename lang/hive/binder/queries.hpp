#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lang/hive/binder/scope.hpp"

namespace trotter::hive::binding {

/// One WITH clause. A table of it is bound when it is first read.
struct CommonTables {
  struct Entry {
    const ast::CommonTable* definition = nullptr;
    std::optional<Relation> rows;
    /// Within its own definition its name means something else.
    bool being_bound = false;
  };

  /// Makes them visible in `context`, for as long as this object lives.
  CommonTables(Context& context, std::span<const ast::CommonTable> definitions);
  CommonTables(const CommonTables&) = delete;

  CommonTables* enclosing;
  std::vector<Entry> entries;
};

/// The terms are the query's columns. Those written as `*` or `t.a` keep their table's name.
Relation bind_query(Context context, const ast::Query& query);

Relation bind_source(const Context& context, const ast::Source& source);
Relation bind_set_operation(const Context& context, const ast::SetOperation& operation, const Span& span);
/// With `targets`, each value is converted to its column's type as INSERT does.
Relation bind_values(const Context& context, const ast::Values& values, std::span<const Type> targets = {});

struct SingleAggregate {
  /// At most one row for each outer row.
  Relation rows;
  /// Over those rows and the outer row. It is right where they are padded with nulls, too.
  ExprPtr value;
};
/// Binds a subquery that is no more than `SELECT aggregates FROM ... WHERE ...`, and gives nothing for any other.
std::optional<SingleAggregate> bind_single_aggregate(const Context& context, const ast::Query& query);

}  // namespace trotter::hive::binding
