#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace trotter {

/// An SQLite connection, for one thread at a time, in which every value is text. A failure is an Error naming the file.
class Sqlite {
 public:
  using Row = std::span<const std::string_view>;

  /// Opens a file that exists, or with no path makes a database in memory.
  explicit Sqlite(std::string path);
  Sqlite(const Sqlite&) = delete;
  ~Sqlite();

  /// Several statements, with no parameters.
  void run_script(const std::string& sql);
  /// One statement, which is prepared once. `visit` must not use the connection.
  void run(const std::string& sql, Row parameters, const std::function<void(Row)>& visit = {});
  void run(const std::string& sql, std::initializer_list<std::string_view> parameters,
           const std::function<void(Row)>& visit = {}) {
    run(sql, Row{parameters}, visit);
  }

  /// Ends a transaction. Throws InDoubt if it failed at a point where it may have taken effect.
  void commit();

  /// The bytes of a file that holds this database.
  [[nodiscard]] std::string image() const;

 private:
  void check(int result) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, sqlite3_stmt*> statements_;
};

}  // namespace trotter
