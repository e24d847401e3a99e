#include "operators/sort.hpp"

#include <algorithm>
#include <bit>
#include <list>
#include <mutex>
#include <numeric>
#include <utility>

#include "runtime/threads.hpp"
#include "runtime/vector/key_sort.hpp"
#include "runtime/vector/row_codec.hpp"
#include "runtime/vector/row_format.hpp"

// A row is stored once, as its sort key followed by its encoded values, and only entries that point to it move. The
// key ends with the row's place in the input, which keeps ties in order and lets one hot key span many buckets.
// An entry's `row` holds the size of the key and values together.

namespace trotter {
namespace {

using Numbering = plan::Sort::Numbering;

constexpr size_t place_key_size = 9;

std::string_view key_without_place(const SortEntry& entry) {
  return entry.text().substr(0, entry.key_size - place_key_size);
}

/// One thread's rows.
struct Run {
  explicit Run(MemoryBudget& budget) : storage{std::make_unique<Arena>(budget)} {}

  std::unique_ptr<Arena> storage;
  std::vector<std::span<SortEntry>> pieces;
  std::vector<Type> types;
  size_t rows = 0;
};

class SortWriter final : public Sink::Writer {
 public:
  SortWriter(Run& run, std::span<const SortOrder> orders, size_t limit, Worker& worker)
      : run_{run}, orders_{orders}, limit_{limit}, worker_{worker}, arena_{worker.scratch} {}

  void push(const Batch& batch) override {
    if (limit_ == 0) {
      return;
    }
    const Arena::Scope scope{arena_};
    const auto keys = make_keys(batch);
    const Vector key_column{.type = Kind::bytes, .size = batch.rows, .data = keys.data()};
    const Batch values{batch.columns.subspan(orders_.size()), batch.rows};
    run_.types.resize(values.columns.size());
    std::ranges::transform(values.columns, run_.types.begin(), &Vector::type);

    const Batch rows = side_by_side({{&key_column, 1}, batch.rows}, values, arena_);
    const auto records = encode_rows(bar_ ? take(rows, below_bar(keys), arena_) : rows, *run_.storage, arena_);
    if (records.empty()) {
      return;
    }
    const auto entries = run_.pieces.emplace_back(run_.storage->allocate_span<SortEntry>(records.size()));
    std::ranges::transform(records, entries.begin(), [](std::string_view record) {
      const std::string_view key = row_format::leading_text(record.data());
      return SortEntry::of(key, record.end() - key.begin());
    });
    run_.rows += records.size();
    if (run_.rows / 2 > limit_) {
      keep_first_rows();
    }
  }

  void end_morsel() override { morsel_rows_ = 0; }

 private:
  std::span<std::string_view> make_keys(const Batch& batch) {
    const auto places = arena_.allocate_span<uint64_t>(batch.rows);
    std::iota(places.begin(), places.end(), (worker_.pipeline << 52) + (worker_.morsel.index << 26) + morsel_rows_);
    morsel_rows_ += batch.rows;
    const Vector place{.type = Kind::int64, .size = batch.rows, .data = places.data()};
    return sort_keys(side_by_side({batch.columns.first(orders_.size()), batch.rows}, {{&place, 1}, batch.rows}, arena_),
                     orders_, arena_);
  }

  Rows below_bar(std::span<const std::string_view> keys) {
    auto* rows = arena_.allocate<uint32_t>(keys.size());
    size_t count = 0;
    for (size_t row = 0; row < keys.size(); ++row) {
      rows[count] = row;
      count += SortEntry::of(keys[row]) < *bar_;
    }
    return {rows, count};
  }

  /// Moves the first `limit_` rows to new storage, and frees the rest.
  void keep_first_rows() {
    const auto all = arena_.allocate_span<SortEntry>(run_.rows);
    auto next = all.begin();
    for (const auto piece : run_.pieces) {
      next = std::ranges::copy(piece, next).out;
    }
    std::nth_element(all.begin(), all.begin() + static_cast<ptrdiff_t>(limit_ - 1), all.end());
    auto storage = std::make_unique<Arena>(arena_.budget());
    const auto kept = storage->allocate_span<SortEntry>(limit_);
    for (size_t i = 0; i < limit_; ++i) {
      kept[i] = all[i];
      kept[i].key = storage->copy({all[i].key, all[i].row}).data();
    }
    bar_ = kept.back();
    run_.storage = std::move(storage);
    run_.pieces = {kept};
    run_.rows = limit_;
  }

  Run& run_;
  std::span<const SortOrder> orders_;
  size_t limit_;
  Worker& worker_;
  Arena& arena_;
  size_t morsel_rows_ = 0;
  /// No row from here on can be among the first `limit_`.
  std::optional<SortEntry> bar_;
};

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

class Sorter final : public Sink, public HeldRows {
 public:
  explicit Sorter(SortShape shape) : shape_{std::move(shape)} {}

  std::unique_ptr<Writer> open(Worker& worker) override {
    const std::scoped_lock lock{mutex_};
    limit_ = shape_.limit();
    return std::make_unique<SortWriter>(runs_.emplace_back(worker.execution.memory), shape_.orders, limit_, worker);
  }

 private:
  [[nodiscard]] bool ranks_ties() const { return shape_.numbering && shape_.numbering != Numbering::row_number; }

  size_t count_morsels(Execution& execution) override {
    constexpr size_t most_buckets = 1024;
    std::vector<std::span<SortEntry>> pieces;
    size_t rows = 0;
    for (const Run& run : runs_) {
      pieces.insert(pieces.end(), run.pieces.begin(), run.pieces.end());
      rows += run.rows;
      types_ = run.rows > 0 ? run.types : types_;
    }
    if (rows == 0) {
      return 0;
    }
    const size_t buckets = std::clamp(rows / (2 * execution.batch_rows), 1UZ, most_buckets);
    distribute(pieces, choose_splitters(pieces, rows, buckets), rows, execution);
    if (shape_.numbering == Numbering::dense_rank) {
      count_distinct_keys(execution);
    }
    return std::ranges::lower_bound(starts_, std::min(rows, limit_)) - starts_.begin();
  }

  /// The least entry of each bucket but the first, from an even sample.
  [[nodiscard]] std::vector<SortEntry> choose_splitters(std::span<const std::span<SortEntry>> pieces, size_t rows,
                                                        size_t buckets) const {
    const size_t stride = std::max(rows / (16 * buckets), 1UZ);
    std::vector<SortEntry> sample;
    size_t next = 0;
    for (const auto piece : pieces) {
      for (; next < piece.size(); next += stride) {
        // Rows that share a rank must share a bucket.
        sample.push_back(SortEntry::of(ranks_ties() ? key_without_place(piece[next]) : piece[next].text()));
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

  /// Fills `entries_` bucket by bucket: each task counts its own entries, and then knows where to put them.
  void distribute(std::span<const std::span<SortEntry>> pieces, std::span<const SortEntry> splitters, size_t rows,
                  Execution& execution) {
    const size_t buckets = splitters.size() + 1;
    const size_t tasks = std::min(buckets, 4 * execution.threads);
    std::vector<std::vector<size_t>> next(tasks, std::vector<size_t>(buckets));
    std::vector<std::vector<uint16_t>> buckets_of(pieces.size());
    const auto for_each_piece = [&](auto visit) {
      for_each_index(execution, tasks, [&](size_t task) {
        for (size_t piece = task; piece < pieces.size(); piece += tasks) {
          visit(pieces[piece], buckets_of[piece], next[task]);
        }
      });
    };
    const Splitters finder{splitters};
    for_each_piece([&](std::span<const SortEntry> entries, std::vector<uint16_t>& found, std::vector<size_t>& counts) {
      found.resize(entries.size());
      for (size_t i = 0; i < entries.size(); ++i) {
        __builtin_prefetch(entries[std::min(i + 16, entries.size() - 1)].key + 8);
        ++counts[found[i] = finder.bucket_of(entries[i])];
      }
    });
    starts_ = {0};
    for (size_t bucket = 0; bucket < buckets; ++bucket) {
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

  [[nodiscard]] std::span<SortEntry> bucket(size_t index) const {
    return {reinterpret_cast<SortEntry*>(entries_.data()) + starts_[index], starts_[index + 1] - starts_[index]};
  }

  static bool starts_new_key(std::span<const SortEntry> sorted, size_t i) {
    return i == 0 || !equal_padded(key_without_place(sorted[i - 1]), key_without_place(sorted[i]));
  }

  /// A dense rank depends on all earlier buckets, so they are sorted beforehand.
  void count_distinct_keys(Execution& execution) {
    keys_before_.resize(starts_.size());
    for_each_index(execution, starts_.size() - 1, [&](size_t index) {
      Arena scratch{execution.memory};
      const auto entries = bucket(index);
      sort_entries(entries, scratch);
      for (size_t i = 0; i < entries.size(); ++i) {
        keys_before_[index + 1] += starts_new_key(entries, i);
      }
    });
    std::partial_sum(keys_before_.begin(), keys_before_.end(), keys_before_.begin());
  }

  void read_morsel(size_t index, Worker& worker, Consumer& out) override {
    const bool dense = shape_.numbering == Numbering::dense_rank;
    auto entries = bucket(index);
    if (!dense) {
      sort_entries(entries, worker.scratch);
    }
    entries = entries.first(std::min(entries.size(), limit_ - starts_[index]));
    const auto numbers = worker.scratch.allocate_span<int64_t>(shape_.numbering ? entries.size() : 0);
    size_t number = dense ? keys_before_[index] : 0;
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (!ranks_ties() || starts_new_key(entries, i)) {
        number = dense ? number + 1 : starts_[index] + i + 1;
      }
      numbers[i] = static_cast<int64_t>(number);
    }
    // The rows lie anywhere, so they are fetched together, and only as many at a time as the cache holds.
    constexpr size_t cached_bytes = 128 << 10;
    for (size_t start = 0, count = 0; start < entries.size(); start += count) {
      const Arena::Scope scope{worker.scratch};
      const auto rows =
          worker.scratch.allocate_span<const char*>(std::min(entries.size() - start, worker.execution.batch_rows));
      count = 0;
      for (size_t bytes = 0; count < rows.size() && bytes < cached_bytes; ++count) {
        const SortEntry& entry = entries[start + count];
        rows[count] = entry.text().end();
        for (size_t offset = entry.key_size; offset < entry.row + 63; offset += 64) {
          __builtin_prefetch(entry.key + offset);
        }
        bytes += entry.row;
      }
      push_encoded(types_, rows.first(count), numbers.empty() ? numbers : numbers.subspan(start, count), worker, out);
    }
  }

  SortShape shape_;
  std::mutex mutex_;
  std::list<Run> runs_;
  size_t limit_ = 0;

  std::vector<Type> types_;
  Block entries_;
  /// Where each bucket starts in `entries_`, and then the end.
  std::vector<size_t> starts_;
  std::vector<size_t> keys_before_;
};

}  // namespace

Breaker make_sort(SortShape shape) {
  const auto sorter = std::make_shared<Sorter>(std::move(shape));
  return {sorter, make_source(sorter)};
}

}  // namespace trotter
