#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/memory/arena.hpp"

namespace trotter {

/// A Bloom filter in the form that Hadoop stores, so that Pig and trotter read each other's and agree on every key.
/// The form is a version, the number of hashes, the kind of hash, the number of bits, and then the bits.
class BloomFilter {
 public:
  enum class Hash : uint8_t { jenkins, murmur };
  /// Far more than any false-positive rate calls for. Each key costs this many steps.
  static constexpr int32_t most_hashes = 1000;

  /// An empty filter in the arena. Requires at least one bit.
  BloomFilter(Hash hash, int32_t hashes, int32_t bits, Arena& arena);
  /// A view of what `stored()` gave, which other bytes may follow. Throws Error if it is anything else.
  explicit BloomFilter(std::string_view stored);

  /// Requires a filter that began empty.
  void add(std::string_view key);
  [[nodiscard]] bool may_contain(std::string_view key) const;
  [[nodiscard]] std::string_view stored() const { return stored_; }

 private:
  /// Calls `visit(offset, mask)` for each of the key's bits until that gives false, and tells whether it never did.
  template <class Visit>
  bool all_bits(std::string_view key, Visit visit) const;

  Hash hash_;
  int32_t hashes_;
  int32_t bits_;
  std::string_view stored_;
  char* writable_ = nullptr;
};

/// Bob Jenkins' lookup3, for little-endian bytes.
uint32_t jenkins_hash(std::string_view key, uint32_t seed);

}  // namespace trotter
