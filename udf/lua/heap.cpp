#include "udf/lua/heap.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace trotter::lua {
namespace {

/// The budget is shared by all threads, so it is charged in steps.
constexpr size_t charge_step = 64UZ << 10;
constexpr size_t least_slack = 64UZ << 20;

}  // namespace

Heap::~Heap() {
  budget_->release(charged_);
  std::ranges::for_each(large_, std::free);
}

void Heap::charge_to(MemoryBudget& budget) {
  std::exchange(budget_, &budget)->release(charged_);
  budget.charge(charged_);
}

bool Heap::settle(size_t used) {
  const size_t wanted = used + charge_step;
  if (wanted < charged_) {
    budget_->release(charged_ - wanted);
  } else {
    const size_t slack = std::max(budget_->limit() / 16, least_slack);
    if (used > slack && budget_->used() + (wanted - charged_) - slack > budget_->limit()) {
      return false;
    }
    budget_->charge(wanted - charged_);
  }
  charged_ = wanted;
  return true;
}

void* Heap::allocate(size_t size) {
  if (size > largest_pooled) {
    void* block = std::malloc(size);
    large_.insert(block);
    return block;
  }
  const size_t granules = (size + granule - 1) / granule;
  void*& first = free_[granules];
  return first ? std::exchange(first, *static_cast<void**>(first)) : pool_.allocate(granules * granule);
}

void Heap::release(void* block, size_t size) {
  if (size > largest_pooled) {
    large_.erase(block);
    std::free(block);
  } else {
    *static_cast<void**>(block) = std::exchange(free_[(size + granule - 1) / granule], block);
  }
}

void* Heap::reallocate(void* heap, void* block, size_t old_size, size_t size) noexcept try {
  Heap& self = *static_cast<Heap*>(heap);
  const size_t used = self.used_ + size - old_size;
  if ((used > self.charged_ || used + 2 * charge_step < self.charged_) && !self.settle(used)) [[unlikely]] {
    return nullptr;
  }
  void* moved = size == 0 ? nullptr : self.allocate(size);
  if (moved == nullptr && size != 0) {
    return nullptr;
  }
  if (block != nullptr) {
    if (moved != nullptr) {
      std::memcpy(moved, block, std::min(size, old_size));
    }
    self.release(block, old_size);
  }
  self.used_ = used;
  return moved;
} catch (const std::exception&) {
  return nullptr;
}

}  // namespace trotter::lua
