#include "app/hive/statements.hpp"

#include <fmt/ranges.h>

#include "app/exit_code.hpp"
#include "app/hive/ddl/ddl.hpp"
#include "lang/hive/binder/binder.hpp"
#include "operators/execute.hpp"
#include "storage/fs/console.hpp"

namespace trotter::hive {
namespace {

/// The query or insert in a statement, or nothing if it has neither.
std::optional<BoundStatement> bind_rows(const ast::Statement& statement, const Environment& environment) {
  if (const auto* query = std::get_if<ast::Query>(&statement.value)) {
    return bind_query(*query, environment);
  }
  if (const auto* insert = std::get_if<ast::Insert>(&statement.value)) {
    return bind_insert(*insert, environment);
  }
  const auto* create = std::get_if<ast::CreateTable>(&std::get<ast::Ddl>(statement.value));
  if (statement.explain && create != nullptr && create->query) {
    return bind_query(*create->query, environment);
  }
  return std::nullopt;
}

void run_plan(BoundStatement bound, const Environment& environment, const std::atomic<bool>& cancelled) {
  // A statement does all of its work or none.
  Environment strict = environment;
  strict.settings.set("stop.on.failure", "true");
  for (const std::optional<Diagnostic>& fault : execute(std::move(bound.plan), bound.outputs, strict, cancelled)) {
    if (fault) {
      throw Failure{hive_exit_code::job_failed, *fault};
    }
  }
}

}  // namespace

void run_statement(const ast::Statement& statement, const Environment& environment,
                   const std::atomic<bool>& cancelled) {
  std::optional<BoundStatement> bound =
      failing_as(hive_exit_code::script_error, [&] { return bind_rows(statement, environment); });
  const auto run = [&](BoundStatement work) { run_plan(std::move(work), environment, cancelled); };
  if (statement.explain) {
    write_output(bound ? explain_execution(bound->plan, bound->outputs, environment)
                       : "This statement has no plan: it runs no query.\n");
  } else if (!bound) {
    run_ddl(std::get<ast::Ddl>(statement.value), {.environment = environment, .run = run, .cancelled = cancelled});
  } else {
    if (!bound->headings.empty() && environment.settings.flag("hive.cli.print.header", false)) {
      write_output(fmt::format("{}\n", fmt::join(bound->headings, "\t")));
    }
    run(std::move(*bound));
  }
}

}  // namespace trotter::hive
