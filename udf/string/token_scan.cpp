// Two passes. The first turns each 64 bytes into a mask of the places where a token starts or ends, and counts them.
// The second writes those places out, eight at a time whether or not there are eight, so that no branch depends on
// where the tokens are.

#include "udf/string/token_scan.hpp"

#include <bit>

#include "runtime/memory/bytes.hpp"

// A text is padded for 32 bytes, so wider vectors are of no use.
#define HWY_DISABLED_TARGETS (HWY_AVX3 | (HWY_AVX3 - 1) | HWY_SSSE3 | HWY_ALL_SVE)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "udf/string/token_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace trotter::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

struct Edges {
  const char* block;
  uint64_t mask;
};

/// A bit for each of 32 bytes that is not in the set.
HWY_INLINE uint64_t outside_set(const char* at, const AsciiSet& set) {
  alignas(16) static constexpr uint8_t row_bits[16] = {1, 2, 4, 8, 16, 32, 64, 128};
  const hn::CappedTag<uint8_t, 32> tag;
  uint64_t mask = 0;
  for (size_t i = 0; i < 32; i += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(at) + i);
    const auto column = hn::TableLookupBytes(hn::LoadDup128(tag, set.columns.data()), hn::And(bytes, hn::Set(tag, 15)));
    const auto row = hn::TableLookupBytes(hn::LoadDup128(tag, row_bits), hn::ShiftRight<4>(bytes));
    mask |= hn::BitsFromMask(tag, hn::Eq(hn::And(column, row), hn::Zero(tag))) << i;
  }
  return mask;
}

std::span<Edges> find_edges(std::span<const std::string_view> texts, const AsciiSet set, Range* ranges, Arena& arena) {
  size_t blocks = texts.size();
  for (const std::string_view text : texts) {
    blocks += text.size() / 64;
  }
  Edges* const first = arena.allocate<Edges>(blocks);
  Edges* out = first;
  uint32_t count = 0;
  for (const std::string_view text : texts) {
    const uint32_t start = count / 2;
    uint64_t in_token = 0;
    // The last block is never full, so that it has a bit for the end of the last token.
    for (size_t at = 0; at <= text.size() && !text.empty(); at += 64) {
      const char* block = text.data() + at;
      const size_t left = text.size() - at;
      const uint64_t within = (uint64_t{left < 64} << (left & 63)) - 1;
      const uint64_t inside = (outside_set(block, set) | outside_set(block + (left > 32) * 32UZ, set) << 32) & within;
      const uint64_t mask = inside ^ (inside << 1 | in_token);
      in_token = inside >> 63;
      count += std::popcount(mask);
      *out++ = {block, mask};
    }
    *ranges++ = {start, count / 2 - start};
  }
  return {first, out};
}

std::span<std::string_view> scan(std::span<const std::string_view> texts, const AsciiSet& delimiters, Range* ranges,
                                 Arena& arena) {
  const std::span<const Edges> blocks = find_edges(texts, delimiters, ranges, arena);
  const size_t count = texts.empty() ? 0 : ranges[texts.size() - 1].end();
  // Each token's two addresses go where its view will be.
  static_assert(sizeof(std::string_view) == 2 * sizeof(uintptr_t));
  auto* const tokens = arena.allocate<std::string_view>(count + 4);
  char* out = reinterpret_cast<char*>(tokens);
  for (auto [block, mask] : blocks) {
    char* next = out;
    out += std::popcount(mask) * sizeof(uintptr_t);
    do {
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i, mask &= mask - 1) {
        next = store(next, reinterpret_cast<uintptr_t>(block) + __builtin_ctzg(mask, 64));
      }
    } while (mask != 0);
  }
  for (size_t token = 0; token < count; ++token) {
    const auto [start, end] = load<std::array<const char*, 2>>(tokens + token);
    tokens[token] = {start, end};
  }
  return {tokens, count};
}

}  // namespace
}  // namespace trotter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trotter {

HWY_EXPORT(scan);

std::span<std::string_view> scan_tokens(std::span<const std::string_view> texts, const AsciiSet& delimiters,
                                        Range* ranges, Arena& arena) {
  return HWY_DYNAMIC_DISPATCH(scan)(texts, delimiters, ranges, arena);
}

}  // namespace trotter
#endif
