#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/vector/vector.hpp"

namespace trotter {

/// A key of any columns, as padded bytes. Two keys are equal if both their bytes and their hashes are: the hash alone
/// tells a null from empty text, and one input's nulls from another's.
struct Key {
  const char* data;
  uint32_t hash;
  uint32_t size;

  [[nodiscard]] std::string_view text() const { return {data, size}; }
};

/// Turns key columns into keys, so that one hash table serves every type.
class KeyCodec {
 public:
  explicit KeyCodec(std::vector<Type> types);

  /// Keys that hold a null are equal only within one `null_group`.
  std::span<Key> encode(const Batch& columns, uint32_t null_group, Arena& arena) const;

  /// False if equal values may differ, as 1.0 and 1.00 do. The columns cannot then be had back from their keys.
  [[nodiscard]] bool is_reversible() const { return form_ != Form::sort_key; }
  /// Requires is_reversible().
  Batch decode(std::span<const Key> keys, Arena& arena) const;

 private:
  enum class Form : uint8_t { slot, row, sort_key };

  std::vector<Type> types_;
  Form form_;
};

}  // namespace trotter
