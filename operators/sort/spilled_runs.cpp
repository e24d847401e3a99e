#include "operators/sort/spilled_runs.hpp"

#include <algorithm>

#include "runtime/memory/byte_buffer.hpp"
#include "runtime/spill/spill_space.hpp"

namespace trotter {
namespace {

/// Stands before a row in a block.
struct RowHeader {
  uint32_t key_size;
  uint32_t size;
};

/// The last block of a run whose least key is not above `key`, or the first if there is none.
template <class Run>
auto block_at(const Run& run, std::string_view key) {
  return std::upper_bound(run.begin() + 1, run.end(), key,
                          [](std::string_view wanted, const auto& block) { return wanted < block.least_key; }) -
         1;
}

}  // namespace

void SpilledRuns::add(std::span<const std::span<SortEntry>> pieces) {
  constexpr size_t most_blocks = 4096;
  size_t bytes = 0;
  for (const auto piece : pieces) {
    bytes = std::ranges::fold_left(piece, bytes, [](size_t sum, const SortEntry& entry) { return sum + entry.row; });
  }
  // A bucket reads at least one block of every run, so blocks are small beside a share.
  const size_t block_bytes = std::clamp(spill_share(execution_) / 512, 64UZ, 128UZ << 10);
  const Buckets blocks{pieces, std::min(bytes / block_bytes + 1, most_blocks), 1, execution_};
  Run run;
  ByteBuffer buffer{execution_.memory};
  for (size_t index = 0; index < blocks.size(); ++index) {
    const auto [entries, rows_before] = blocks[index];
    for (size_t i = 0; i < entries.size(); ++i) {
      const SortEntry& later = entries[std::min(i + 8, entries.size() - 1)];
      for (size_t offset = 0; offset < std::min(later.row + 63UZ, 512UZ); offset += 64) {
        __builtin_prefetch(later.key + offset);
      }
      buffer.append_raw(RowHeader{entries[i].key_size, entries[i].row});
      buffer.commit(copy_padded(buffer.reserve(entries[i].row), {entries[i].key, entries[i].row}));
    }
    if (!entries.empty()) {
      run.emplace_back(std::string{blocks.least_key(index)}, file_.write(buffer.view()), entries.size(), rows_before);
      buffer.clear();
    }
  }
  const std::scoped_lock lock{mutex_};
  runs_.push_back(std::move(run));
}

size_t SpilledRuns::choose_buckets(size_t limit) {
  std::vector<const StoredBlock*> blocks;
  size_t total = 0;
  for (const Run& run : runs_) {
    for (const StoredBlock& block : run) {
      blocks.push_back(&block);
      total += block.extent.size;
    }
  }
  std::ranges::sort(blocks, {}, &StoredBlock::least_key);
  // Buckets are as small as they can be without most of their reading going on the blocks at their edges.
  const size_t edges = runs_.size() * (total / blocks.size());
  const size_t share = spill_share(execution_);
  const size_t wanted = std::max(std::min(std::max(16 * edges, 2UZ << 20), share), edges);
  bounds_ = {""};
  size_t bytes = 0;
  for (const StoredBlock* block : blocks) {
    if (bytes >= wanted && block->least_key != bounds_.back()) {
      bounds_.emplace_back(block->least_key);
      bytes = 0;
    }
    bytes += block->extent.size;
  }
  const auto may_hold_first_rows = [&](std::string_view bound) {
    return std::ranges::fold_left(runs_, 0UZ, [&](size_t rows, const Run& run) {
             return rows + block_at(run, bound)->rows_before;
           }) < limit;
  };
  return std::ranges::partition_point(bounds_, may_hold_first_rows) - bounds_.begin();
}

Bucket SpilledRuns::read(size_t index, Arena& arena) const {
  const bool is_last = index + 1 == bounds_.size();
  const SortEntry low = SortEntry::of(arena.copy(bounds_[index]));
  const SortEntry high = SortEntry::of(arena.copy(bounds_[index + !is_last]));
  std::vector<const StoredBlock*> blocks;
  size_t most_rows = 0;
  size_t rows_before = 0;
  for (const Run& run : runs_) {
    auto block = block_at(run, low.text());
    for (rows_before += block->rows_before; block != run.end() && (is_last || block->least_key < high.text());
         ++block) {
      blocks.push_back(&*block);
      most_rows += block->rows;
    }
  }
  auto* entries = arena.allocate<SortEntry>(most_rows);
  size_t count = 0;
  for (const StoredBlock* block : blocks) {
    const char* next = file_.read(block->extent, arena).data();
    for (size_t row = 0; row < block->rows; ++row) {
      const auto header = load<RowHeader>(next);
      const SortEntry entry = entries[count] = SortEntry::of({next + sizeof header, header.key_size}, header.size);
      next = entry.key + header.size;
      const bool is_lower = entry < low;
      rows_before += is_lower;
      count += !is_lower && (is_last || entry < high);
    }
  }
  return {{entries, count}, rows_before};
}

}  // namespace trotter
