#include "runtime/text/search.hpp"

#include <algorithm>
#include <bit>

#include "runtime/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/text/search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace trotter::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::CappedTag<uint8_t, 32>;

template <class Tag = Wide>
HWY_INLINE auto bytes_at(const char* at) {
  return hn::LoadU(Tag{}, reinterpret_cast<const uint8_t*>(at));
}

template <class Tag = Wide>
HWY_INLINE auto is(const char* at, char byte) {
  return hn::Eq(bytes_at<Tag>(at), hn::Set(Tag{}, byte));
}

/// Requires a vector's worth of `places`, and calls `visit(start, shift)` for each vector of them until it gives true.
/// The last one overlaps the one before it by `shift` lanes.
template <class Tag = Wide, class Visit>
HWY_INLINE void for_each_vector(size_t places, Visit&& visit) {
  const size_t last = places - hn::Lanes(Tag{});
  for (size_t start = 0; start < places && !visit(std::min(start, last), start - std::min(start, last));) {
    start += hn::Lanes(Tag{});
  }
}

template <class Tag>
HWY_INLINE size_t find_with(std::string_view text, std::string_view wanted) {
  const size_t reach = wanted.size() - 1;
  // The first byte of a letter says little more than which alphabet it is in.
  const size_t early = static_cast<uint8_t>(wanted[0]) >= 0xC0 && reach > 1;
  size_t found = std::string_view::npos;
  for_each_vector<Tag>(text.size() - reach, [&](size_t start, size_t /*shift*/) HWY_ATTR {
    const auto ends_match =
        hn::And(is<Tag>(&text[start + early], wanted[early]), is<Tag>(&text[start + reach], wanted[reach]));
    for (uint64_t bits = hn::BitsFromMask(Tag{}, ends_match); bits != 0; bits &= bits - 1) {
      if (const size_t place = start + std::countr_zero(bits); text.substr(place).starts_with(wanted)) {
        found = place;
        return true;
      }
    }
    return false;
  });
  return found;
}

size_t find_long(std::string_view text, std::string_view wanted) {
  return text.size() >= wanted.size() + 32 ? find_with<Wide>(text, wanted)
                                           : find_with<hn::CappedTag<uint8_t, 8>>(text, wanted);
}

/// It looks at the last two bytes of U+0085, U+2028 and U+2029.
bool may_break_line(std::string_view text) {
  bool found = text[0] == '\n' || text[0] == '\r';
  for_each_vector(text.size() - 1, [&](size_t start, size_t /*shift*/) HWY_ATTR {
    const char* at = &text[start + 1];
    const auto separator = hn::And(is(at - 1, '\x80'), hn::Or(is(at, '\xA8'), is(at, '\xA9')));
    const auto others = hn::Or(hn::Or(is(at, '\n'), is(at, '\r')), hn::And(is(at - 1, '\xC2'), is(at, '\x85')));
    return found |= !hn::AllFalse(Wide{}, hn::Or(separator, others));
  });
  return found;
}

size_t count_long(std::string_view text, uint8_t least, uint8_t count) {
  size_t total = 0;
  for_each_vector(text.size(), [&](size_t start, size_t shift) HWY_ATTR {
    const auto within = hn::Lt(hn::Sub(bytes_at(&text[start]), hn::Set(Wide{}, least)), hn::Set(Wide{}, count));
    total += std::popcount(hn::BitsFromMask(Wide{}, within) >> shift);
    return false;
  });
  return total;
}

}  // namespace
}  // namespace trotter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trotter {
namespace {

constexpr size_t widest_vector = 32;

}  // namespace

HWY_EXPORT(find_long);
HWY_EXPORT(may_break_line);
HWY_EXPORT(count_long);

size_t find_text(std::string_view text, std::string_view wanted, size_t from) {
  if (wanted.size() == 1) {
    return text.find(wanted[0], from);
  }
  if (wanted.empty() || text.size() < from + wanted.size() + 8) {
    return text.find(wanted, from);
  }
  const size_t found = HWY_DYNAMIC_DISPATCH(find_long)(text.substr(from), wanted);
  return found == std::string_view::npos ? found : from + found;
}

bool has_line_break(std::string_view text) {
  if (text.size() > widest_vector && !HWY_DYNAMIC_DISPATCH(may_break_line)(text)) {
    return false;
  }
  return text.contains('\n') || text.contains('\r') || text.contains("\u0085") ||
         (text.contains('\x80') && (text.contains("\u2028") || text.contains("\u2029")));
}

size_t count_bytes(std::string_view text, unsigned char least, unsigned char count) {
  if (text.size() >= widest_vector) {
    return HWY_DYNAMIC_DISPATCH(count_long)(text, least, count);
  }
  return std::ranges::count_if(text, [=](char byte) { return static_cast<unsigned char>(byte - least) < count; });
}

}  // namespace trotter
#endif
