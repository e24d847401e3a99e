#pragma once

#include <array>
#include <unordered_set>

#include "runtime/memory/arena.hpp"

namespace trotter::lua {

/// All the memory of one Lua state. It is freed with this object, even if the state could not be closed.
class Heap {
 public:
  /// `budget` must outlive this object, or be replaced first.
  explicit Heap(MemoryBudget& budget) : budget_{&budget} {}
  ~Heap();

  /// A lua_Alloc. Lua may pass the budget's limit, so that operators spill, but not by much.
  static void* reallocate(void* heap, void* block, size_t old_size, size_t size) noexcept;

  void charge_to(MemoryBudget& budget);
  [[nodiscard]] const MemoryBudget& budget() const { return *budget_; }
  [[nodiscard]] size_t used() const { return used_; }

 private:
  static constexpr size_t granule = 8;
  static constexpr size_t largest_pooled = 1024;

  bool settle(size_t used);
  void* allocate(size_t size);
  void release(void* block, size_t size);

  MemoryBudget* budget_;
  size_t used_ = 0;
  size_t charged_ = 0;
  Arena pool_;
  /// For each size, a list of free blocks that is linked through their first bytes.
  std::array<void*, largest_pooled / granule + 1> free_{};
  std::unordered_set<void*> large_;
};

}  // namespace trotter::lua
