#include "runtime/memory/budget.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "runtime/error.hpp"

namespace trotter {
namespace {

constexpr size_t huge_page = 2UZ << 20;

bool is_mapped(size_t size) {
  return size + block_padding >= huge_page;
}

size_t mapped_size(size_t size) {
  constexpr size_t largest_small_page = 64UZ << 10;
  return (size + block_padding + largest_small_page - 1) & ~(largest_small_page - 1);
}

/// Only aligned memory gets huge pages, so this maps too much and cuts off both ends.
char* map_huge(size_t bytes) {
  void* mapped = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    return nullptr;
  }
  const size_t lead = -reinterpret_cast<uintptr_t>(mapped) & (huge_page - 1);
  char* start = static_cast<char*>(mapped) + lead;
  if (lead != 0) {
    munmap(mapped, lead);
  }
  munmap(start + bytes, huge_page - lead);
  madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

}  // namespace

MemoryBudget& MemoryBudget::unlimited() {
  static MemoryBudget budget{~0UZ};
  return budget;
}

bool MemoryBudget::try_charge(size_t bytes) {
  if (used_ + bytes > limit_) {
    return false;
  }
  charge(bytes);
  return true;
}

void MemoryBudget::charge(size_t bytes) {
  const size_t used = used_ += bytes;
  for (size_t peak = peak_; used > peak && !peak_.compare_exchange_weak(peak, used);) {
  }
}

Block::Block(MemoryBudget& budget, size_t size) {
  if (budget.try_charge(size)) {
    data_ = is_mapped(size) ? map_huge(mapped_size(size)) : static_cast<char*>(std::malloc(size + block_padding));
  }
  if (data_ == nullptr) {
    throw Error{Diagnostic{
        .message = fmt::format("out of memory: the job needs more than {} MB", budget.used() >> 20),
        .hint = "GROUP, JOIN, DISTINCT and ORDER hold their rows in memory, of which trotter.memory sets the limit",
    }};
  }
  budget_ = &budget;
  size_ = size;
}

Block Block::zeroed(MemoryBudget& budget, size_t size) {
  Block block{budget, size};
  if (!is_mapped(size)) {
    std::memset(block.data(), 0, size);
  }
  return block;
}

Block::~Block() {
  if (data_ == nullptr) {
    return;
  }
  budget_->used_ -= size_;
  if (is_mapped(size_)) {
    munmap(data_, mapped_size(size_));
  } else {
    std::free(data_);
  }
}

void Block::swap(Block& other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(overflowed_, other.overflowed_);
}

}  // namespace trotter
