#pragma once

#include <arrow/memory_pool.h>
#include <parquet/exception.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/memory/budget.hpp"

// What joins libparquet to trotter: its errors and its memory.

namespace trotter::parquet {

namespace pq = ::parquet;

/// Reports a fault in a file, as the library does. `reading` adds the file's name.
[[noreturn]] void reject(std::string_view cause);

/// Throws Error, naming the file, for the exception at hand. An Error passes unchanged.
[[noreturn]] void rethrow_for(const std::string& path);

/// Returns `work()`, which must do nothing but read the file.
template <class Work>
decltype(auto) reading(const std::string& path, Work&& work) {
  try {
    return work();
  } catch (const std::exception&) {
    rethrow_for(path);
  }
}

inline const uint8_t* as_unsigned(const char* bytes) {
  return reinterpret_cast<const uint8_t*>(bytes);
}
inline std::string_view as_text(const uint8_t* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

/// Gives the library padded memory from a budget, and keeps the last that is freed for reuse. One thread uses it.
class Pool final : public arrow::MemoryPool {
 public:
  explicit Pool(MemoryBudget& budget) : budget_{budget} {}

  /// A request for more than this can only come from a damaged length.
  void expect_at_most(int64_t bytes) { largest_ = bytes; }

  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override;
  arrow::Status Reallocate(int64_t old_size, int64_t new_size, int64_t alignment, uint8_t** bytes) override;
  void Free(uint8_t* bytes, int64_t size, int64_t alignment) override;
  // The budget does the counting.
  [[nodiscard]] int64_t bytes_allocated() const override { return 0; }
  [[nodiscard]] int64_t total_bytes_allocated() const override { return 0; }
  [[nodiscard]] int64_t num_allocations() const override { return 0; }
  [[nodiscard]] std::string backend_name() const override { return "trotter"; }

 private:
  MemoryBudget& budget_;
  int64_t largest_ = INT64_MAX;
  std::vector<Block> lent_;
  Block spare_;
};

}  // namespace trotter::parquet
