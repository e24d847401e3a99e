#include "operators/hash/record_table.hpp"

#include <bit>
#include <utility>

namespace trotter {

void RecordTable::reserve(size_t records) {
  if (has_room(records)) {
    return;
  }
  const std::span<Slot> old_slots = slots();
  const Block old_block = std::exchange(block_, Block::zeroed(budget_, std::bit_ceil(2 * records + 1) * sizeof(Slot)));
  // Packed first, so that the next loop can prefetch without a branch on empty slots.
  size_t count = 0;
  for (const Slot slot : old_slots) {
    old_slots[count] = slot;
    count += slot != 0;
  }
  const std::span<Slot> new_slots = slots();
  const size_t mask = new_slots.size() - 1;
  for (size_t i = 0; i < count; ++i) {
    __builtin_prefetch(record_of(old_slots[std::min(i + 24, count - 1)]));
    size_t index = layout_.key(record_of(old_slots[i])).hash & mask;
    while (new_slots[index] != 0) {
      index = (index + 1) & mask;
    }
    new_slots[index] = old_slots[i];
  }
}

}  // namespace trotter
