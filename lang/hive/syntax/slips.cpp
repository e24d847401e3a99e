#include "lang/hive/syntax/slips.hpp"

#include <array>

#include "lang/hive/syntax/script.hpp"
#include "lang/syntax/mapped_text.hpp"

namespace trotter::hive {
namespace {

struct Refusal {
  std::string_view words;
  std::string_view hint;
};

constexpr std::string_view rewrite = "write the rows that should remain with INSERT OVERWRITE";
constexpr std::string_view atomic = "each statement is committed whole, or not at all";
constexpr std::string_view permissions = "the permissions of the files decide who can use a table";
constexpr std::string_view materialise = "use CREATE TABLE ... AS SELECT, or a plain view";

constexpr auto refusals = std::to_array<Refusal>({{"UPDATE", rewrite},
                                                  {"DELETE", rewrite},
                                                  {"MERGE", rewrite},
                                                  {"START TRANSACTION", atomic},
                                                  {"COMMIT", atomic},
                                                  {"ROLLBACK", atomic},
                                                  {"SET AUTOCOMMIT", atomic},
                                                  {"ABORT TRANSACTIONS", atomic},
                                                  {"SHOW TRANSACTIONS", atomic},
                                                  {"SHOW COMPACTIONS", atomic},
                                                  {"CREATE TRANSACTIONAL TABLE", atomic},
                                                  {"LOCK", atomic},
                                                  {"UNLOCK", atomic},
                                                  {"SHOW LOCKS", atomic},
                                                  {"GRANT", permissions},
                                                  {"REVOKE", permissions},
                                                  {"CREATE ROLE", permissions},
                                                  {"DROP ROLE", permissions},
                                                  {"SET ROLE", permissions},
                                                  {"SHOW ROLE", permissions},
                                                  {"SHOW ROLES", permissions},
                                                  {"SHOW CURRENT ROLES", permissions},
                                                  {"SHOW GRANT", permissions},
                                                  {"SHOW PRINCIPALS", permissions},
                                                  {"CREATE MATERIALIZED VIEW", materialise},
                                                  {"ALTER MATERIALIZED VIEW", materialise},
                                                  {"DROP MATERIALIZED VIEW", materialise},
                                                  {"SHOW MATERIALIZED VIEWS", materialise},
                                                  {"SHOW CONF", "SET key prints a setting"},
                                                  {"SET TIME ZONE", "set TZ in the environment"},
                                                  {"REPL", "use EXPORT and IMPORT"},
                                                  {"COMPILE", "a macro can stand for an expression"},
                                                  {"KILL QUERY"},
                                                  {"PREPARE"},
                                                  {"EXECUTE"},
                                                  {"CREATE CONNECTOR"},
                                                  {"CREATE RESOURCE PLAN"},
                                                  {"CREATE SCHEDULED QUERY"}});

bool starts_statement(const Token& token) {
  return is_any_of(token, {"SELECT", "INSERT", "CREATE", "DROP", "ALTER", "LOAD", "SHOW", "DESCRIBE", "USE", "SET",
                           "WITH", "TRUNCATE", "MSCK", "ANALYZE", "EXPLAIN", "ADD"});
}

/// A misspelt keyword that was taken for an alias, as in `SELECT * FROM t WHRE x`, shows only at the next token.
std::string suggest_for_alias(const Token& alias) {
  const std::vector<std::string> clauses{"FROM",  "WHERE", "GROUP", "HAVING", "ORDER",
                                         "LIMIT", "JOIN",  "UNION", "LATERAL"};
  return alias.kind == TokenKind::name && alias.written.size() > 3 ? suggest_spelling(alias.written, clauses) : "";
}

std::string hint(const Expectations& expectations) {
  const Token* found = &expectations.found();
  std::string keyword = expectations.suggest_keyword(command_words());
  if (expectations.is_at_start()) {
    return keyword;
  }
  if (found[-1].key == "," && is_any_of(*found, {"FROM", ")", ";"})) {
    return "remove the comma before it";
  }
  if (expectations.tried(phrase::subquery_alias)) {
    return "a subquery in FROM needs a name, as in (SELECT ...) t";
  }
  if (is_any_of(*found, {"UNION", "INTERSECT", "EXCEPT"})) {
    return "put parentheses round a query that has its own ORDER BY or LIMIT";
  }
  if (found->kind == TokenKind::keyword &&
      (expectations.tried(phrase::name) || expectations.tried(phrase::table) ||
       (expectations.tried(phrase::expression) && is_any_of(found[1], {",", "FROM", "=", ")"})))) {
    return fmt::format("{} is a keyword; to use it as a name, write `{}`", quote(found->written), found->written);
  }
  return keyword.empty() && expectations.tried(";") ? suggest_for_alias(found[-1]) : keyword;
}

}  // namespace

Diagnostic diagnose(const Expectations& expectations) {
  if (expectations.tried(";") && expectations.is_on_new_line() && starts_statement(expectations.found())) {
    return expectations.missing_semicolon();
  }
  return expectations.mismatch(hint(expectations));
}

void refuse_unsupported(const Token* first) {
  Expectations ignored{first};
  for (const auto& [words, advice] : refusals) {
    if (const Token* after = first; ignored.accept(after, {words})) {
      throw Error{Diagnostic{.message = fmt::format("{} is not supported", words),
                             .span = cover(first->span, after[-1].span),
                             .hint = std::string{advice}}};
    }
  }
}

}  // namespace trotter::hive
