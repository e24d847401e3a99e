#pragma once

#include <atomic>
#include <functional>

#include "lang/hive/binder/binder.hpp"
#include "lang/hive/syntax/ddl.hpp"
#include "runtime/environment.hpp"

namespace trotter::hive {

/// What a statement needs of its session.
struct DdlContext {
  /// It has a warehouse.
  const Environment& environment;
  /// Optimises and runs a plan, as for a query.
  std::function<void(BoundStatement)> run;
  const std::atomic<bool>& cancelled;
};

/// Runs a statement that reads or changes the catalog, CREATE TABLE AS SELECT and LOAD DATA among them, and prints its
/// results on standard output. An Error that it throws may have no place yet.
void run_ddl(const ast::Ddl& statement, const DdlContext& context);

}  // namespace trotter::hive
