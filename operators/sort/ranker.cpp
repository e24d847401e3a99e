#include "operators/sort/ranker.hpp"

#include <algorithm>
#include <chrono>

#include "runtime/memory/bytes.hpp"

namespace trotter {
namespace {

std::string_view key_without_place(const SortEntry& entry) {
  constexpr size_t place_key_size = 9;
  return entry.text().substr(0, entry.key_size - place_key_size);
}

}  // namespace

void Ranker::rank(size_t index, const Bucket& sorted, std::span<int64_t> ranks, const Execution& execution) {
  const auto entries = sorted.entries;
  // First within the bucket, from 0, which needs no other thread.
  int64_t within = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i > 0 && !equal_padded(key_without_place(entries[i - 1]), key_without_place(entries[i]))) {
      within = dense_ ? within + 1 : static_cast<int64_t>(i);
    }
    ranks[i] = within;
  }
  std::unique_lock lock{mutex_};
  while (!advanced_.wait_for(lock, std::chrono::milliseconds{10}, [&] { return turn_ == index; })) {
    execution.check();
  }
  const bool continues = last_rank_ > 0 && !entries.empty() && key_without_place(entries[0]) == last_key_;
  const int64_t base = dense_ ? last_rank_ + !continues : static_cast<int64_t>(sorted.rows_before) + 1;
  const auto overall = [base, first = continues ? last_rank_ : base](int64_t rank) {
    return rank == 0 ? first : base + rank;
  };
  if (!entries.empty()) {
    last_key_ = key_without_place(entries.back());
    last_rank_ = overall(within);
  }
  ++turn_;
  lock.unlock();
  advanced_.notify_all();
  std::ranges::transform(ranks, ranks.begin(), overall);
}

}  // namespace trotter
