#include "operators/sort/buckets.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/memory/bytes.hpp"
#include "runtime/threads.hpp"

namespace trotter {
namespace {

/// Finds an entry's bucket by the first sixteen bytes of its key, and looks further only if they tie.
class Splitters {
 public:
  explicit Splitters(std::span<const SortEntry> entries) : entries_{entries} {
    std::ranges::transform(entries, std::back_inserter(heads_), head_of);
    heads_.resize(std::bit_ceil(entries.size() + 1), ~Head{0});
  }

  [[nodiscard]] size_t bucket_of(const SortEntry& entry) const {
    const Head head = head_of(entry);
    size_t below = 0;
    for (size_t step = heads_.size() / 2; step > 0; step /= 2) {
      below += step & -static_cast<size_t>(heads_[below + step - 1] < head);
    }
    return heads_[below] != head ? below
                                 : std::upper_bound(entries_.begin() + below, entries_.end(), entry) - entries_.begin();
  }

 private:
  using Head = unsigned __int128;

  static Head head_of(const SortEntry& entry) {
    return Head{entry.prefix} << 64 | std::byteswap(load_head(entry.text()).high);
  }

  std::span<const SortEntry> entries_;
  std::vector<Head> heads_;
};

/// The least entry of each bucket but the first, from an even sample.
std::vector<SortEntry> choose_splitters(std::span<const std::span<SortEntry>> pieces, size_t rows, size_t buckets) {
  const size_t stride = std::max(rows / (16 * buckets), 1UZ);
  std::vector<SortEntry> sample;
  size_t next = 0;
  for (const auto piece : pieces) {
    for (; next < piece.size(); next += stride) {
      sample.push_back(SortEntry::of(piece[next].text()));
    }
    next -= piece.size();
  }
  std::sort(sample.begin(), sample.end());
  std::vector<SortEntry> splitters;
  for (size_t bucket = 1; bucket < buckets; ++bucket) {
    splitters.push_back(sample[bucket * sample.size() / buckets]);
  }
  return splitters;
}

}  // namespace

/// Each task counts its own entries, and then knows where to put them.
Buckets::Buckets(std::span<const std::span<SortEntry>> pieces, size_t count, size_t tasks, Execution& execution) {
  const size_t rows = std::ranges::fold_left(pieces, 0UZ, [](size_t sum, auto piece) { return sum + piece.size(); });
  splitters_ = choose_splitters(pieces, rows, count);
  std::vector<std::vector<size_t>> next(tasks, std::vector<size_t>(count));
  std::vector<std::vector<uint16_t>> buckets_of(pieces.size());
  const auto for_each_piece = [&](auto visit) {
    for_each_index(execution, tasks, [&](size_t task) {
      for (size_t piece = task; piece < pieces.size(); piece += tasks) {
        visit(pieces[piece], buckets_of[piece], next[task]);
      }
    });
  };
  const Splitters finder{splitters_};
  for_each_piece([&](std::span<const SortEntry> entries, std::vector<uint16_t>& found, std::vector<size_t>& counts) {
    found.resize(entries.size());
    for (size_t i = 0; i < entries.size(); ++i) {
      __builtin_prefetch(entries[std::min(i + 16, entries.size() - 1)].key + 8);
      ++counts[found[i] = finder.bucket_of(entries[i])];
    }
  });
  for (size_t bucket = 0; bucket < count; ++bucket) {
    size_t start = starts_.back();
    for (auto& counts : next) {
      start += std::exchange(counts[bucket], start);
    }
    starts_.push_back(start);
  }
  entries_ = Block{execution.memory, rows * sizeof(SortEntry)};
  auto* all = reinterpret_cast<SortEntry*>(entries_.data());
  for_each_piece([&](std::span<const SortEntry> entries, std::vector<uint16_t>& found, std::vector<size_t>& places) {
    for (size_t i = 0; i < entries.size(); ++i) {
      all[places[found[i]]++] = entries[i];
    }
  });
}

Bucket Buckets::operator[](size_t index) const {
  return {{reinterpret_cast<SortEntry*>(entries_.data()) + starts_[index], starts_[index + 1] - starts_[index]},
          starts_[index]};
}

}  // namespace trotter
