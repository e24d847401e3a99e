#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "storage/catalog/table_files.hpp"
#include "udf/expr/expr.hpp"

namespace trotter::tables {

/// For each block of a file, whether it may hold a row that is wanted. It is empty if nothing is known.
using WantedBlocks = std::vector<bool>;

/// Whether a row whose offset is in [start, end) may be wanted.
bool wants_any(const WantedBlocks& blocks, uint64_t start, uint64_t end);

/// What a table's indexes say about a scan's conditions. The arguments must outlive it.
class IndexFilter {
 public:
  IndexFilter(const Table& table, std::span<const ExprPtr> conditions, const Environment& environment);

  /// One for each file.
  [[nodiscard]] std::vector<WantedBlocks> wanted_blocks(const PartitionFiles& listed) const;

 private:
  const Table& table_;
  std::span<const ExprPtr> conditions_;
  const Environment& environment_;
};

}  // namespace trotter::tables
