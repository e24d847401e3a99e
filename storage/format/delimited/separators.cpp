#include "storage/format/delimited/separators.hpp"

#include <bit>

// Highway includes this file once for each instruction set, and picks one when the program runs.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "storage/format/delimited/separators.cpp"
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace trotter::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Always writes `count` offsets, since a branch on how many bits are left would often be mispredicted.
template <size_t count>
HWY_INLINE void write_offsets(uint64_t& bits, uint32_t base, uint32_t* out) {
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) {
    uint32_t offset = base + std::countr_zero(bits);
    // Keeps the compiler from gathering the offsets into a vector, which is slower than storing each.
    asm("" : "+r"(offset));
    out[i] = offset;
    bits &= bits - 1;
  }
}

template <size_t usual_count>
HWY_INLINE Separators scan(std::string_view text, char delimiter, uint32_t* offsets) {
  const hn::CappedTag<uint8_t, 64> tag;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  auto seen = hn::Zero(tag);
  uint32_t* out = offsets;
  size_t line_ends = 0;
  for (size_t base = 0; base < text.size(); base += 64) {
    uint64_t found = 0;
    uint64_t ends = 0;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < 64; lane += hn::Lanes(tag)) {
      const auto block = hn::LoadU(tag, bytes + base + lane);
      seen = hn::Or(seen, block);
      found |= hn::BitsFromMask(tag, hn::Eq(block, hn::Set(tag, delimiter))) << lane;
      ends |= hn::BitsFromMask(tag, hn::Or(hn::Eq(block, hn::Set(tag, '\n')), hn::Eq(block, hn::Set(tag, '\r'))))
              << lane;
    }
    found |= ends;
    if (text.size() - base < 64) [[unlikely]] {
      found &= (1ULL << (text.size() - base)) - 1;
      ends &= found;
    }
    line_ends += std::popcount(ends);
    uint32_t* const next = out + std::popcount(found);
    write_offsets<usual_count>(found, base, out);
    for (out += usual_count; found != 0; out += 4) {
      write_offsets<4>(found, base, out);
    }
    out = next;
  }
  return {static_cast<size_t>(out - offsets), line_ends, hn::AllTrue(tag, hn::Lt(seen, hn::Set(tag, 0x80)))};
}

Separators scan_text(std::string_view text, char delimiter, uint32_t* offsets) {
  return delimiter == '\n' ? scan<2>(text, delimiter, offsets) : scan<8>(text, delimiter, offsets);
}

}  // namespace
}  // namespace trotter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trotter {

HWY_EXPORT(scan_text);

Separators find_separators(std::string_view text, char delimiter, uint32_t* offsets) {
  return HWY_DYNAMIC_DISPATCH(scan_text)(text, delimiter, offsets);
}

}  // namespace trotter
#endif
