#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "lang/hive/syntax/ddl.hpp"
#include "lang/hive/syntax/query.hpp"

/// A HiveQL statement as written, after variables are replaced. The command line's own commands (SET, ADD, dfs and so
/// on) are not HiveQL, and never get here.
namespace trotter::hive::ast {

struct TableTarget {
  TableName table;
  bool overwrite = false;
  PartitionSpec partition;
  /// IF NOT EXISTS after the partition.
  bool if_not_exists = false;
  /// `INSERT INTO t (a, b)`
  std::vector<Name> columns;
};

/// INSERT OVERWRITE [LOCAL] DIRECTORY
struct DirectoryTarget {
  Name path;
  bool local = false;
  std::optional<RowFormat> row_format;
  std::optional<FileFormat> file_format;
};

struct InsertBranch {
  std::variant<TableTarget, DirectoryTarget> target;
  Query query;
  Span span;
};

/// `FROM x INSERT ... INSERT ...` has several branches, whose Selects share their `from`.
struct Insert {
  std::vector<CommonTable> with;
  std::vector<InsertBranch> branches;
};

struct Statement {
  enum class Showing : uint8_t { plan, dot, analysis, examples };

  std::variant<Query, Insert, Ddl> value;
  /// It follows EXPLAIN or ILLUSTRATE, so is to change nothing.
  bool explain = false;
  Span span;
  Showing showing = Showing::plan;
};

}  // namespace trotter::hive::ast
