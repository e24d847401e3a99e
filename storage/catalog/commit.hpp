#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/environment.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/trash/trash.hpp"

namespace trotter {

struct Move {
  std::string from;
  std::string to;
};

/// Retired files, which a commit has gathered under a hidden name, and their entry in the trash.
struct Disposal {
  std::string holder;
  TrashEntry entry;
};

/// A small file that a commit leaves in the trash.
struct TrashNote {
  std::string path;
  std::string bytes;
};

/// All that a commit does, in this order.
struct CommitSteps {
  /// Renames, which make missing parents and replace nothing.
  std::vector<Move> moves;
  /// Folders that are to exist.
  std::vector<std::string> folders;
  std::vector<CatalogChange> changes;

  // The rest is tidying, which no reader can see.
  std::vector<TrashNote> notes;
  std::vector<Disposal> disposals;
  /// Deleted for good. No later write may use these names.
  std::vector<std::string> discards;
  /// Folders that go if they are empty.
  std::vector<std::string> prunings;
};

/// One change to tables' definitions and files, which happens whole or not at all: docs/catalog.md says how.
/// It holds the write lock while it lives, so what its owner reads from `catalog` stays true. Nothing changes until
/// `finish`. Rows are written through table_write.hpp, and removed through retirement.hpp.
class Commit {
 public:
  /// `shared` and `session` must outlive this object.
  Commit(Catalog& shared, std::vector<TableName> tables, const Environment& session);

  /// The table as it now is. Throws Error if it has gone.
  [[nodiscard]] Table table(const TableName& name) const;
  /// Throws Error unless the database exists and the name is free.
  void check_new_table(const TableName& name) const;

  void change(CatalogChange change) { steps.changes.push_back(std::move(change)); }

  /// If it throws Error, it has undone its steps; or, if even that failed, the next use of the tables completes them.
  void finish();
  /// Whether `finish` failed and left its record, so that the staged files must stay.
  [[nodiscard]] bool is_pending() const { return is_pending_; }

  Catalog& catalog;
  const Environment& environment;
  CommitSteps steps;
  /// For the user, once it has finished.
  std::vector<std::string> notices;

 private:
  std::vector<TableName> tables_;
  std::unique_ptr<CatalogLock> lock_;
  bool is_pending_ = false;
};

/// Locks tables, having completed any commit to them that a dead process left.
std::unique_ptr<CatalogLock> lock_tables(Catalog& catalog, std::span<const TableName> tables, LockMode mode,
                                         const Environment& environment);

/// Completes every commit that a dead process left. One that cannot be completed is a warning, unless it touches
/// `needed`. The caller must hold no lock.
void roll_forward(Catalog& catalog, const Environment& environment, std::span<const TableName> needed = {});

}  // namespace trotter
