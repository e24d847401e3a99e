#include "storage/format/delimited/separators.hpp"

#include <algorithm>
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
    // std::countr_zero is compiled for the baseline processor, with a branch.
    uint32_t offset = base + __builtin_ctzg(bits, 64);
    // Keeps the compiler from gathering the offsets into a vector, which is slower than storing each.
    asm("" : "+r"(offset));
    out[i] = offset;
    bits &= bits - 1;
  }
}

/// Follows quotes from one block of 64 bytes to the next.
class QuoteTracker {
 public:
  explicit QuoteTracker(const Quoting& quoting) : spans_lines_{quoting.spans_lines}, next_word_{quoting.irregular} {}

  /// Takes the bits of a block's quotes, separators, line ends and bytes of text. Gives those within quotes.
  HWY_INLINE uint64_t step(uint64_t quotes, uint64_t separators, uint64_t ends, uint64_t present) {
    // A byte is inside if the quotes up to and including it are odd in number.
    uint64_t inside = quotes;
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2) {
      inside ^= inside << shift;
    }
    inside ^= open_;
    uint64_t open_ends = ends & inside;
    if (open_ends != 0 && !spans_lines_) [[unlikely]] {
      for (open_ends = 0; const uint64_t rest = ends & inside;) {
        const uint64_t first = rest & -rest;
        open_ends |= first;
        inside ^= -first;
      }
    }
    separators &= ~inside;
    const uint64_t closing = quotes & ~inside;
    const uint64_t early_opening = quotes & inside & ~(separators << 1 | after_separator_);
    const uint64_t after_closing = (closing << 1 | after_closing_) & ~separators & present;
    const uint64_t irregular = early_opening | after_closing | open_ends;
    *next_word_++ = irregular;
    open_ = -(inside >> 63);
    after_separator_ = separators >> 63;
    after_closing_ = closing >> 63;
    quotes_ |= quotes;
    irregular_ |= irregular;
    open_ends_ |= open_ends;
    return inside;
  }

  HWY_INLINE void finish(size_t size, Quoting& quoting) const {
    std::fill(next_word_, quoting.irregular + size / 64 + 2, 0);
    quoting.irregular[size / 64] |= (open_ & 1) << size % 64;
    quoting.any_quote = quotes_ != 0;
    quoting.any_irregular = (irregular_ | open_) != 0;
    quoting.any_open_line = open_ends_ != 0;
    quoting.ends_open = open_ != 0;
  }

 private:
  bool spans_lines_;
  uint64_t* next_word_;
  uint64_t open_ = 0;
  uint64_t after_separator_ = 1;
  uint64_t after_closing_ = 0;
  uint64_t quotes_ = 0;
  uint64_t irregular_ = 0;
  uint64_t open_ends_ = 0;
};

struct NoQuotes {
  static uint64_t step(uint64_t /*quotes*/, uint64_t /*separators*/, uint64_t /*ends*/, uint64_t /*present*/) {
    return 0;
  }
};

template <size_t usual_count, class Tracker>
HWY_INLINE Separators scan(std::string_view text, char delimiter, uint32_t* offsets, Tracker&& tracker) {
  const hn::CappedTag<uint8_t, 64> tag;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  auto seen = hn::Zero(tag);
  uint32_t* out = offsets;
  size_t line_ends = 0;
  for (size_t base = 0; base < text.size(); base += 64) {
    uint64_t found = 0;
    uint64_t ends = 0;
    uint64_t quotes = 0;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < 64; lane += hn::Lanes(tag)) {
      const auto block = hn::LoadU(tag, bytes + base + lane);
      seen = hn::Or(seen, block);
      found |= hn::BitsFromMask(tag, hn::Eq(block, hn::Set(tag, delimiter))) << lane;
      quotes |= hn::BitsFromMask(tag, hn::Eq(block, hn::Set(tag, '"'))) << lane;
      ends |= hn::BitsFromMask(tag, hn::Or(hn::Eq(block, hn::Set(tag, '\n')), hn::Eq(block, hn::Set(tag, '\r'))))
              << lane;
    }
    found |= ends;
    uint64_t present = ~0ULL;
    if (text.size() - base < 64) [[unlikely]] {
      present = (1ULL << (text.size() - base)) - 1;
      found &= present;
      ends &= present;
      quotes &= present;
    }
    const uint64_t quoted = tracker.step(quotes, found, ends, present);
    found &= ~quoted;
    ends &= ~quoted;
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
  return delimiter == '\n' ? scan<2>(text, delimiter, offsets, NoQuotes{})
                           : scan<8>(text, delimiter, offsets, NoQuotes{});
}

Separators scan_quoted_text(std::string_view text, char delimiter, uint32_t* offsets, Quoting& quoting) {
  QuoteTracker tracker{quoting};
  const Separators found = scan<8>(text, delimiter, offsets, tracker);
  tracker.finish(text.size(), quoting);
  return found;
}

size_t count_text_quotes(std::string_view text) {
  const hn::ScalableTag<uint8_t> tag;
  size_t count = 0;
  for (; text.size() >= hn::Lanes(tag); text.remove_prefix(hn::Lanes(tag))) {
    const auto block = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(text.data()));
    count += hn::CountTrue(tag, hn::Eq(block, hn::Set(tag, '"')));
  }
  return count + std::ranges::count(text, '"');
}

}  // namespace
}  // namespace trotter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trotter {

HWY_EXPORT(scan_text);
HWY_EXPORT(scan_quoted_text);
HWY_EXPORT(count_text_quotes);

Separators find_separators(std::string_view text, char delimiter, uint32_t* offsets) {
  return HWY_DYNAMIC_DISPATCH(scan_text)(text, delimiter, offsets);
}

Separators find_separators(std::string_view text, char delimiter, uint32_t* offsets, Quoting& quoting) {
  return HWY_DYNAMIC_DISPATCH(scan_quoted_text)(text, delimiter, offsets, quoting);
}

size_t count_quotes(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(count_text_quotes)(text);
}

}  // namespace trotter
#endif
