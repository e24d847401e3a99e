#include "runtime/vector/key_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "runtime/memory/bytes.hpp"

namespace trotter {
namespace {

uint64_t prefix_at(std::string_view key, size_t depth) {
  return std::byteswap(load_head(key.substr(std::min(depth, key.size()))).low);
}

void insertion_sort(std::span<SortEntry> entries) {
  for (size_t i = 1; i < entries.size(); ++i) {
    const SortEntry entry = entries[i];
    size_t place = i;
    for (; place > 0 && entry < entries[place - 1]; --place) {
      entries[place] = entries[place - 1];
    }
    entries[place] = entry;
  }
}

/// Entries whose keys agree on their first `depth` bytes.
struct Run {
  std::span<SortEntry> entries;
  size_t depth;
};

/// Moves the prefixes on by eight bytes. Returns false if the keys have ended, and so are equal.
bool deepen(Run& run) {
  run.depth += 8;
  if (run.entries[0].key_size <= run.depth) {
    return false;
  }
  constexpr size_t ahead = 16;
  for (size_t i = 0; i < run.entries.size(); ++i) {
    __builtin_prefetch(run.entries[std::min(i + ahead, run.entries.size() - 1)].key + run.depth);
    run.entries[i].prefix = prefix_at(run.entries[i].text(), run.depth);
  }
  return true;
}

}  // namespace

SortEntry SortEntry::of(std::string_view key, uint32_t row) {
  return {prefix_at(key, 0), key.data(), static_cast<uint32_t>(key.size()), row};
}

void sort_entries(std::span<SortEntry> entries, Arena& scratch) {
  constexpr size_t short_run = 24;
  if (entries.size() <= short_run) {
    insertion_sort(entries);
    return;
  }
  const Arena::Scope scope{scratch};
  auto* spare = scratch.allocate<SortEntry>(entries.size());
  std::vector<Run> pending{{entries, 0}};
  while (!pending.empty()) {
    Run run = pending.back();
    pending.pop_back();
    uint64_t differing = 0;
    for (const SortEntry& entry : run.entries) {
      differing |= entry.prefix ^ run.entries[0].prefix;
    }
    if (differing == 0) {
      if (deepen(run)) {
        pending.push_back(run);
      } else if (!std::ranges::is_sorted(run.entries, {}, &SortEntry::row)) {
        std::ranges::sort(run.entries, {}, &SortEntry::row);
      }
      continue;
    }
    if (run.entries.size() <= short_run) {
      insertion_sort(run.entries);
      continue;
    }
    // Splits on the highest eight bits that differ, so that a shared prefix costs no pass.
    const int shift = std::max(std::bit_width(differing) - 8, 0);
    std::array<size_t, 257> starts{};
    for (const SortEntry& entry : run.entries) {
      ++starts[(entry.prefix >> shift & 255) + 1];
    }
    for (size_t digit = 0; digit < 256; ++digit) {
      if (starts[digit + 1] > 1) {
        pending.push_back({run.entries.subspan(starts[digit], starts[digit + 1]), run.depth});
      }
      starts[digit + 1] += starts[digit];
    }
    for (const SortEntry& entry : run.entries) {
      spare[starts[entry.prefix >> shift & 255]++] = entry;
    }
    std::copy_n(spare, run.entries.size(), run.entries.begin());
  }
}

Rows sort_within_ranges(std::span<const Range> ranges, std::span<const std::string_view> keys, Arena& arena) {
  const auto rows = arena.allocate_span<uint32_t>(keys.size());
  const Arena::Scope scope{arena};
  const auto entries = arena.allocate_span<SortEntry>(keys.size());
  for (uint32_t element = 0; element < keys.size(); ++element) {
    entries[element] = SortEntry::of(keys[element], element);
  }
  for (const Range range : ranges) {
    sort_entries(entries.subspan(range.start, range.size), arena);
  }
  std::ranges::transform(entries, rows.begin(), &SortEntry::row);
  return rows;
}

}  // namespace trotter
