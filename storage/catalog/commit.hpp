#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/environment.hpp"
#include "storage/catalog/catalog.hpp"

namespace trotter {

/// One change to tables' definitions and files, which happens whole or not at all: docs/catalog.md says how.
/// It holds the write lock while it lives, so what its owner reads from `catalog()` stays true. Nothing changes until
/// `finish`. Rows are written through TableWrite, which ends in one of these.
class Commit {
 public:
  /// The catalog and the environment must outlive this object.
  Commit(Catalog& catalog, std::vector<TableName> tables, const Environment& environment);
  Commit(const Commit&) = delete;
  ~Commit();

  [[nodiscard]] Catalog& catalog() const;

  void change(CatalogChange change);

  void finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace trotter
