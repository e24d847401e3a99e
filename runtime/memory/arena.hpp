#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/memory/budget.hpp"

namespace trotter {

/// A bump allocator for one thread. It runs no destructors. `block_padding` bytes may be read past any allocation.
class Arena {
 public:
  /// Frees, when it ends, all that was allocated since it began. The memory is kept for reuse.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_{arena}, blocks_{arena.blocks_in_use_}, next_{arena.next_} {}
    Scope(const Scope&) = delete;
    ~Scope() { arena_.rewind(blocks_, next_); }

   private:
    Arena& arena_;
    size_t blocks_;
    char* next_;
  };

  explicit Arena(MemoryBudget& budget = MemoryBudget::unlimited()) : budget_{&budget} {}
  Arena(const Arena&) = delete;

  /// Uninitialised, and aligned to 8 bytes.
  template <class T = char>
  T* allocate(size_t count) {
    const size_t bytes = (count * sizeof(T) + 7) & ~7UZ;
    if (bytes >= static_cast<size_t>(end_ - next_)) [[unlikely]] {
      add_block(bytes);
    }
    char* start = next_;
    next_ += bytes;
    return reinterpret_cast<T*>(start);
  }

  template <class T>
  std::span<T> allocate_span(size_t count) {
    return {allocate<T>(count), count};
  }

  template <class T>
  T* allocate_zeroed(size_t count) {
    return static_cast<T*>(std::memset(static_cast<void*>(allocate<T>(count)), 0, count * sizeof(T)));
  }

  std::string_view copy(std::string_view text) {
    char* start = allocate(text.size());
    text.copy(start, text.size());
    return {start, text.size()};
  }

  /// Gives back the end of the latest allocation, from `end` on.
  void trim(char* end) { next_ = end + (-reinterpret_cast<size_t>(end) & 7); }

  /// The bytes of all its blocks.
  [[nodiscard]] size_t held() const;
  /// Frees everything, and gives the blocks back. No Scope may be open.
  void clear();
  /// Gives back the blocks that are not in use, beyond the first few.
  void shrink();

  [[nodiscard]] MemoryBudget& budget() const { return *budget_; }

 private:
  void add_block(size_t bytes);
  void rewind(size_t blocks, char* next);

  MemoryBudget* budget_;
  std::vector<Block> blocks_;
  size_t blocks_in_use_ = 0;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace trotter
