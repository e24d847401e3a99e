#include "operators/hash/direct_index.hpp"

#include <algorithm>
#include <limits>

namespace trotter {
namespace {

/// Calls `visit(key, row)` for the first row of each key that is not null.
template <class Visit>
void for_each_key(const JoinTable& table, Visit&& visit) {
  for (const RecordTable::Slot slot : table.slots()) {
    char* row = RecordTable::record_of(slot);
    if (const Key key = row ? build_row::layout.key(row) : Key{}; key.size > 0) {
      visit(key.size == sizeof(int32_t) ? load<int32_t>(key.data) : load<int64_t>(key.data), row);
    }
  }
}

}  // namespace

DirectIndex::DirectIndex(int64_t least, size_t span, MemoryBudget& budget)
    : least_{least}, span_{span}, block_{Block::zeroed(budget, (span + 1) * sizeof(char*))} {}

std::optional<DirectIndex> DirectIndex::of(const JoinTable& table, std::span<const Type> keys, MemoryBudget& budget) {
  // One thread makes it, which must not hold the others up for long.
  constexpr size_t most_slots = 1 << 20;
  if (keys.size() != 1 || (keys[0] != Kind::int32 && keys[0] != Kind::int64) || table.slots().size() > most_slots) {
    return std::nullopt;
  }
  int64_t least = std::numeric_limits<int64_t>::max();
  int64_t greatest = std::numeric_limits<int64_t>::min();
  for_each_key(table, [&](int64_t key, char*) {
    least = std::min(least, key);
    greatest = std::max(greatest, key);
  });
  const uint64_t distance = static_cast<uint64_t>(greatest) - static_cast<uint64_t>(least);
  if (least > greatest || distance > 2 * table.slots().size()) {
    return std::nullopt;
  }
  DirectIndex index{least, distance + 1, budget};
  for_each_key(table, [&](int64_t key, char* row) { index.rows()[key - least] = row; });
  return index;
}

std::span<char*> DirectIndex::find(const Vector& keys, Arena& arena) const {
  const auto matches = arena.allocate_span<char*>(keys.size);
  const auto find_each = [matches, rows = rows(), least = least_, span = span_](const auto* values) {
    for (size_t row = 0; row < matches.size(); ++row) {
      matches[row] = rows[std::min<uint64_t>(static_cast<uint64_t>(values[row]) - least, span)];
    }
  };
  keys.type == Kind::int32 ? find_each(keys.values<int32_t>()) : find_each(keys.values<int64_t>());
  for (size_t row = 0; keys.nulls && row < matches.size(); ++row) {
    matches[row] = keys.nulls[row] ? nullptr : matches[row];
  }
  return matches;
}

}  // namespace trotter
