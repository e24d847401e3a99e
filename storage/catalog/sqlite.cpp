#include "storage/catalog/sqlite.hpp"

#include <sqlite3.h>

#include <vector>

#include "storage/fs/failures.hpp"

namespace trotter {

Sqlite::Sqlite(std::string path) : path_{std::move(path)}, connection_{nullptr, sqlite3_close} {
  constexpr int busy_millis = 120'000;
  check(sqlite3_open_v2(path_.empty() ? ":memory:" : path_.c_str(), std::out_ptr(connection_),
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr));
  sqlite3_busy_timeout(connection_.get(), busy_millis);
}

Sqlite::~Sqlite() {
  for (const auto& [sql, statement] : statements_) {
    sqlite3_finalize(statement);
  }
}

void Sqlite::run_script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Sqlite::run(const std::string& sql, Row parameters, const std::function<void(Row)>& visit) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr) {
    check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
  }
  // A statement that is not reset keeps its lock on the file.
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> running{statement, sqlite3_reset};
  for (int number = 1; const std::string_view text : parameters) {
    check(sqlite3_bind_text64(statement, number++, text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC,
                              SQLITE_UTF8));
  }
  std::vector<std::string_view> row(sqlite3_column_count(statement));
  int result = sqlite3_step(statement);
  for (; result == SQLITE_ROW; result = sqlite3_step(statement)) {
    for (int column = 0; std::string_view& text : row) {
      const void* const bytes = sqlite3_column_blob(statement, column);
      text = {static_cast<const char*>(bytes), static_cast<size_t>(sqlite3_column_bytes(statement, column++))};
    }
    visit(row);
  }
  check(result);
}

void Sqlite::commit() {
  try {
    run_script("COMMIT");
  } catch (const Error& error) {
    // Emptying the journal is what commits. Every write comes before that, but a sync follows it.
    const int cause = sqlite3_extended_errcode(connection_.get());
    if ((cause & 0xFF) == SQLITE_IOERR && cause != SQLITE_IOERR_WRITE) {
      throw InDoubt{error.what()};
    }
    throw;
  }
}

std::string Sqlite::image() const {
  sqlite3_int64 size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> bytes{sqlite3_serialize(connection_.get(), "main", &size, 0),
                                                              sqlite3_free};
  check(bytes ? SQLITE_OK : SQLITE_NOMEM);
  return {bytes.get(), bytes.get() + size};
}

void Sqlite::check(int result) const {
  if (result != SQLITE_OK && result != SQLITE_DONE) {
    fail("cannot use the catalog {}: {}", path_.empty() ? "in memory" : quote(path_), sqlite3_errstr(result));
  }
}

}  // namespace trotter
