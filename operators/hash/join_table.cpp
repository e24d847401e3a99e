#include "operators/hash/join_table.hpp"

#include <algorithm>

namespace trotter {

JoinTable::JoinTable(size_t rows, MemoryBudget& budget) : table_{build_row::layout, budget} {
  // A small table is kept sparse, so that a probe that misses nearly always sees an empty slot at once.
  table_.reserve(std::max(rows, std::min(16 * rows, 16'000UZ)));
}

void JoinTable::insert(std::span<char* const> piece, Arena& scratch) const {
  using Slot = RecordTable::Slot;
  const Arena::Scope scope{scratch};
  const auto keys = scratch.allocate_span<Key>(piece.size());
  std::transform(piece.rbegin(), piece.rend(), keys.begin(),
                 [](const char* row) { return build_row::layout.key(row); });
  const auto view = table_.view();
  view.find_each(keys, [&](size_t index, Slot& first_slot, Slot held) {
    char* row = piece[piece.size() - 1 - index];
    for (Slot* slot = &first_slot;; std::tie(slot, held) = view.find(keys[index])) {
      build_row::link_of(row).store(held, std::memory_order_relaxed);
      if (std::atomic_ref{*slot}.compare_exchange_strong(held, RecordTable::slot_for(row, keys[index].hash))) {
        return;
      }
    }
  });
}

std::span<char*> JoinTable::find(std::span<const Key> keys, Arena& arena) const {
  const auto matches = arena.allocate_span<char*>(keys.size());
  table_.view().find_each(keys, [matches](size_t row, RecordTable::Slot&, RecordTable::Slot held) {
    matches[row] = RecordTable::record_of(held);
  });
  return matches;
}

}  // namespace trotter
