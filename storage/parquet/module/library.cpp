#include "storage/parquet/module/library.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace trotter::parquet {

void reject(std::string_view cause) {
  throw pq::ParquetException{std::string{cause}};
}

void rethrow_for(const std::string& path) {
  try {
    throw;
  } catch (const Error&) {
    throw;
  } catch (const std::exception& fault) {
    // The library's messages may go on for lines, and quote the file's bytes.
    std::string cause{fault.what(), std::strcspn(fault.what(), "\n")};
    std::ranges::replace_if(cause, [](char byte) { return static_cast<uint8_t>(byte) < ' ' || byte == '\x7F'; }, '?');
    fail("cannot read {} as Parquet: {}", quote(path), cause);
  }
}

arrow::Status Pool::Allocate(int64_t size, int64_t /*alignment*/, uint8_t** out) {
  if (size < 0 || size > largest_) {
    reject("a page claims more bytes than its column has");
  }
  // Pages differ a little in size, so some room to spare lets one block serve them all.
  lent_.push_back(spare_.data() && std::cmp_less_equal(size, spare_.size())
                      ? std::exchange(spare_, {})
                      : Block{budget_, static_cast<size_t>(size + size / 8)});
  *out = reinterpret_cast<uint8_t*>(lent_.back().data());
  return {};
}

arrow::Status Pool::Reallocate(int64_t old_size, int64_t new_size, int64_t alignment, uint8_t** bytes) {
  uint8_t* const old = *bytes;
  const auto block = std::ranges::find(lent_, reinterpret_cast<char*>(old), &Block::data);
  if (std::cmp_greater(new_size, block->size())) {
    ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, bytes));
    std::memcpy(*bytes, old, old_size);
    Free(old, old_size, alignment);
  }
  return {};
}

void Pool::Free(uint8_t* bytes, int64_t /*size*/, int64_t /*alignment*/) {
  const auto block = std::ranges::find(lent_, reinterpret_cast<char*>(bytes), &Block::data);
  spare_ = std::move(*block);
  lent_.erase(block);
}

}  // namespace trotter::parquet
