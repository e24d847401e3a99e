#include "storage/table/index_filter.hpp"

#include <algorithm>

#include "storage/table/block_filter.hpp"
#include "storage/table/index_file.hpp"

namespace trotter::tables {
namespace {

ValueRange range_in(const Batch& summary, std::span<const size_t> positions, size_t block, size_t position) {
  const auto found = std::ranges::find(positions, position);
  if (found == positions.end()) {
    return {};
  }
  const std::span<const Vector> column = summary.columns.subspan(3 * (found - positions.begin()), 3);
  return {{column[0], block}, {column[1], block}, !column[0].is_null(block), column[2].values<bool>()[block]};
}

}  // namespace

bool wants_any(const WantedBlocks& blocks, uint64_t start, uint64_t end) {
  for (uint64_t block = start / index_block_bytes; block * index_block_bytes < end; ++block) {
    if (block >= blocks.size() || blocks[block]) {
      return true;
    }
  }
  return false;
}

IndexFilter::IndexFilter(const Table& table, std::span<const ExprPtr> conditions, const Environment& environment)
    : table_{table}, conditions_{conditions}, environment_{environment} {}

std::vector<WantedBlocks> IndexFilter::wanted_blocks(const PartitionFiles& listed) const {
  std::vector<WantedBlocks> wanted(listed.files.size());
  for (const TableIndex& definition : conditions_.empty() ? std::span<const TableIndex>{} : table_.indexes) {
    const IndexFolder index{table_, definition, listed.partition, environment_};
    const BlockFilter filter{conditions_};
    if (std::ranges::find_first_of(filter.positions(), index.positions()) == filter.positions().end()) {
      continue;
    }
    for (size_t file = 0; file < wanted.size(); ++file) {
      Arena arena;
      if (const std::optional<Batch> summary = index.read(listed.files[file], arena)) {
        const std::vector<bool> passed =
            filter.wanted(summary->rows, std::bind_front(range_in, *summary, index.positions()));
        wanted[file].resize(passed.size(), true);
        for (size_t block = 0; block < passed.size(); ++block) {
          wanted[file][block] = wanted[file][block] && passed[block];
        }
      }
    }
  }
  return wanted;
}

}  // namespace trotter::tables
