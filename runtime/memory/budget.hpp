#pragma once

#include <atomic>
#include <cstddef>

namespace trotter {

/// Owns the count of every block that a job holds. Any thread may use it.
class MemoryBudget {
 public:
  /// Throws Error when more than `limit` bytes are held at once.
  explicit MemoryBudget(size_t limit) : limit_{limit} {}

  /// For the little memory that is needed outside a job, as when folding constants.
  static MemoryBudget& unlimited();

  [[nodiscard]] size_t used() const { return used_; }

 private:
  friend class Block;

  size_t limit_;
  std::atomic<size_t> used_ = 0;
};

/// Bytes that may be read, or overwritten, past the end of any block or arena allocation's chunk.
constexpr size_t block_padding = 64;

/// Raw memory charged to a budget. Large blocks sit on huge pages.
class Block {
 public:
  Block() = default;
  Block(MemoryBudget& budget, size_t size);
  static Block zeroed(MemoryBudget& budget, size_t size);
  Block(Block&& other) noexcept { swap(other); }
  Block& operator=(Block&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Block();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  void swap(Block& other) noexcept;

  MemoryBudget* budget_ = nullptr;
  char* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace trotter
