#include "operators/hash/integer_cache.hpp"

#include <algorithm>

namespace trotter {
namespace {

struct Entry {
  int64_t key;
  char* record;
};

constexpr size_t entry_count = 1 << 15;
constexpr size_t trial_rows = 1 << 16;

}  // namespace

void IntegerCache::find(const Batch& keys, char** records, const Lookup& lookup, Arena& scratch) {
  const bool one_integer = keys.columns.size() == 1 && (keys[0].type == Kind::int32 || keys[0].type == Kind::int64);
  if (!one_integer || rest_ > 0) {
    rest_ -= std::min(rest_, keys.rows);
    lookup(keys, records);
    return;
  }
  if (entries_.size() == 0) {
    entries_ = Block::zeroed(budget_, entry_count * sizeof(Entry));
  }
  misses_ += keys[0].type == Kind::int32 ? find_integers<int32_t>(keys[0], records, lookup, scratch)
                                         : find_integers<int64_t>(keys[0], records, lookup, scratch);
  if ((rows_ += keys.rows) >= trial_rows) {
    rest_ = misses_ > rows_ / 2 ? 16 * trial_rows : 0;
    rows_ = misses_ = 0;
  }
}

/// Returns how many keys it did not know.
template <class Integer>
size_t IntegerCache::find_integers(const Vector& keys, char** records, const Lookup& lookup, Arena& scratch) {
  auto* const entries = reinterpret_cast<Entry*>(entries_.data());
  const Integer* const values = keys.values<Integer>();
  const uint8_t* const nulls = keys.nulls;
  auto* const missed = scratch.allocate<uint32_t>(keys.size);
  size_t count = 0;
  for (uint32_t row = 0, end = keys.size; row < end; ++row) {
    const Entry entry = entries[values[row] & (entry_count - 1)];
    records[row] = entry.record;
    missed[count] = row;
    count += (entry.key != values[row]) | (entry.record == nullptr) | (nulls && nulls[row]);
  }
  if (count > 0) {
    const Vector unknown = take(keys, {missed, count}, scratch);
    char** const found = scratch.allocate<char*>(count);
    lookup({{&unknown, 1}, count}, found);
    for (size_t i = 0; i < count; ++i) {
      records[missed[i]] = found[i];
      if (!unknown.is_null(i)) {
        entries[values[missed[i]] & (entry_count - 1)] = {values[missed[i]], found[i]};
      }
    }
  }
  return count;
}

}  // namespace trotter
