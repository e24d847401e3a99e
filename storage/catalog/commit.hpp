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
/// It holds the write lock until `finish`, so what its owner reads from `catalog` stays true. Nothing changes until
/// `finish`. Rows are written through table_write.hpp, and removed through retirement.hpp.
class Commit {
 public:
  /// `shared` and `session` must outlive this object.
  Commit(Catalog& shared, std::vector<TableName> tables, const Environment& session);

  /// The table as it now is. Throws Error if it has gone.
  [[nodiscard]] Table table(const TableName& name) const;
  /// Throws Error unless the database exists and the name is free.
  void check_new_table(const TableName& name) const;

  /// Whether the steps so far drop the table that has this folder.
  [[nodiscard]] bool drops(const FolderUse& use) const;

  void change(CatalogChange change) { steps.changes.push_back(std::move(change)); }

  /// If it throws Error, it has undone its steps; but after InDoubt, the next use of the tables may complete them.
  void finish();

  Catalog& catalog;
  const Environment& environment;
  CommitSteps steps;
  /// For the user, once it has finished.
  std::vector<std::string> notices;

 private:
  std::vector<TableName> tables_;
  std::unique_ptr<CatalogLock> lock_;
};

/// Locks tables, having completed any commit to them that a dead process left.
std::unique_ptr<CatalogLock> lock_tables(Catalog& catalog, std::span<const TableName> tables, LockMode mode,
                                         const Environment& environment);

/// Completes every commit that a dead process left. One that cannot be completed is a warning, unless it touches
/// `needed`. The caller must hold no lock.
void roll_forward(Catalog& catalog, const Environment& environment, std::span<const TableName> needed = {});

/// The steps of each record in a catalog's `commit_folder`, whether or not its writer is alive. It takes no lock.
std::vector<CommitSteps> unfinished_commits(const std::string& folder, FileSystem& files);

}  // namespace trotter
