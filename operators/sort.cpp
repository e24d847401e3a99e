#include "operators/sort.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <numeric>

#include "operators/sort/ranker.hpp"
#include "operators/sort/spilled_runs.hpp"
#include "runtime/spill/spill_space.hpp"
#include "runtime/threads.hpp"
#include "runtime/vector/row_codec.hpp"
#include "runtime/vector/row_format.hpp"

namespace trotter {
namespace {

using Numbering = plan::Sort::Numbering;

/// One thread's rows.
struct Run {
  explicit Run(MemoryBudget& budget) : storage{std::make_unique<Arena>(budget)} {}

  void spill(SpilledRuns& spilled) {
    if (rows > 0) {
      spilled.add(pieces);
    }
    pieces.clear();
    storage->clear();
    rows = 0;
  }

  std::unique_ptr<Arena> storage;
  std::vector<std::span<SortEntry>> pieces;
  std::vector<Type> types;
  size_t rows = 0;
  /// The latest to write to it.
  size_t pipeline = 0;
};

/// What all threads have.
struct SortInput {
  /// A thread carries on with a run of an earlier pipeline, since only a run that has a writer can spill.
  Run& borrow_run(const Worker& worker) {
    const auto idle = std::ranges::find_if(runs, [&](const Run& run) { return run.pipeline != worker.pipeline; });
    Run& run = idle == runs.end() ? runs.emplace_back(worker.execution.memory) : *idle;
    run.pipeline = worker.pipeline;
    return run;
  }

  std::list<Run> runs;
  std::unique_ptr<SpilledRuns> spilled;
  std::atomic<bool> has_spilled = false;
};

class SortWriter final : public Sink::Writer {
 public:
  SortWriter(SortInput& input, std::span<const SortOrder> orders, size_t limit, Worker& worker)
      : input_{input},
        run_{input.borrow_run(worker)},
        orders_{orders},
        limit_{limit},
        worker_{worker},
        arena_{worker.scratch},
        places_{worker} {}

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
    if (should_spill(worker_.execution, run_.storage->held(),
                     worker_.execution.threads * run_.rows * sizeof(SortEntry))) {
      bar_.reset();
      input_.has_spilled = true;
      run_.spill(*input_.spilled);
    }
  }

 private:
  std::span<std::string_view> make_keys(const Batch& batch) {
    return sort_keys(side_by_side({batch.columns.first(orders_.size()), batch.rows}, places_.next(batch.rows), arena_),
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

  SortInput& input_;
  Run& run_;
  std::span<const SortOrder> orders_;
  size_t limit_;
  Worker& worker_;
  Arena& arena_;
  Places places_;
  /// No row from here on can be among the first `limit_`.
  std::optional<SortEntry> bar_;
};

class Sorter final : public Sink, public HeldRows {
 public:
  explicit Sorter(SortShape shape) : shape_{std::move(shape)}, ranker_{shape_.numbering == Numbering::dense_rank} {}

  std::unique_ptr<Writer> open(Worker& worker) override {
    const std::scoped_lock lock{mutex_};
    limit_ = shape_.limit();
    if (!input_.spilled) {
      input_.spilled = std::make_unique<SpilledRuns>(worker.execution);
    }
    return std::make_unique<SortWriter>(input_, shape_.orders, limit_, worker);
  }

 private:
  size_t count_morsels(Execution& execution) override {
    constexpr size_t most_buckets = 1024;
    std::vector<Run*> runs;
    std::vector<std::span<SortEntry>> pieces;
    size_t rows = 0;
    for (Run& run : input_.runs) {
      runs.push_back(&run);
      pieces.append_range(run.pieces);
      rows += run.rows;
      types_ = run.types.empty() ? types_ : run.types;
    }
    if (input_.has_spilled) {
      for_each_index(execution, runs.size(), [&](size_t index) { runs[index]->spill(*input_.spilled); });
      return input_.spilled->choose_buckets(limit_);
    }
    if (rows == 0) {
      return 0;
    }
    size_t count = std::clamp(rows / (2 * execution.batch_rows), 1UZ, most_buckets);
    buckets_ = std::make_unique<Buckets>(pieces, count, std::min(count, 4 * execution.threads), execution);
    while ((*buckets_)[count - 1].rows_before >= limit_) {
      --count;
    }
    return count;
  }

  void read_morsel(size_t index, Worker& worker, Consumer& out) override {
    const Bucket bucket = buckets_ ? (*buckets_)[index] : input_.spilled->read(index, worker.scratch);
    sort_entries(bucket.entries, worker.scratch);
    const auto numbers = worker.scratch.allocate_span<int64_t>(shape_.numbering ? bucket.entries.size() : 0);
    if (shape_.numbering == Numbering::row_number) {
      std::iota(numbers.begin(), numbers.end(), bucket.rows_before + 1);
    } else if (shape_.numbering) {
      ranker_.rank(index, bucket, numbers, worker.execution);
    }
    const auto entries =
        bucket.entries.first(std::min(bucket.entries.size(), limit_ - std::min(limit_, bucket.rows_before)));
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
  SortInput input_;
  size_t limit_ = 0;

  std::vector<Type> types_;
  /// Unless the rows were spilled.
  std::unique_ptr<Buckets> buckets_;
  Ranker ranker_;
};

}  // namespace

Breaker make_sort(SortShape shape) {
  const auto sorter = std::make_shared<Sorter>(std::move(shape));
  return {sorter, make_source(sorter)};
}

}  // namespace trotter
