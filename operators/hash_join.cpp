#include "operators/hash_join.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "operators/hash/record_table.hpp"
#include "runtime/threads.hpp"
#include "runtime/vector/row_codec.hpp"

namespace trotter {
namespace {

using Alone = JoinShape::Alone;
using Slot = RecordTable::Slot;

// A build row is a record whose values follow its key. Its state is the address of the next row with the same key, in
// whose lowest bit the probes mark that it has matched.
const RecordLayout row_layout{sizeof(Slot)};

std::atomic_ref<Slot> link_of(char* row) {
  return std::atomic_ref{*reinterpret_cast<Slot*>(row + RecordLayout::state_offset)};
}

char* next_row(char* row) {
  return RecordTable::record_of(link_of(row).load(std::memory_order_relaxed));
}

bool has_matched(char* row) {
  return (link_of(row).load(std::memory_order_relaxed) & 1) != 0;
}

/// Returns false if it was marked already.
bool mark_matched(char* row) {
  const Slot link = link_of(row).load(std::memory_order_relaxed);
  if ((link & 1) == 0) {
    link_of(row).store(link | 1, std::memory_order_relaxed);
  }
  return (link & 1) == 0;
}

const char* values_of(const char* row) {
  return row_layout.key(row).text().end();
}

Batch key_columns(const Batch& batch, const JoinShape& shape) {
  return {batch.columns.first(shape.keys.size()), batch.rows};
}

Batch value_columns(const Batch& batch, const JoinShape& shape) {
  return {batch.columns.subspan(shape.keys.size()), batch.rows};
}

Batch null_batch(std::span<const Type> types, size_t rows, Arena& arena) {
  const auto columns = arena.allocate_span<Vector>(types.size());
  std::ranges::transform(types, columns.begin(), [&](Type type) { return null_vector(type, rows, arena); });
  return {columns, rows};
}

class JoinTable final : public Sink, public HeldRows {
 public:
  JoinTable(JoinShape join_shape, MemoryBudget& budget)
      : shape{std::move(join_shape)}, codec{shape.keys}, table{row_layout, budget} {}

  std::unique_ptr<Writer> open(Worker& worker) override {
    const std::scoped_lock lock{mutex_};
    return std::make_unique<BuildWriter>(*this, arenas_.emplace_back(worker.execution.memory), worker.scratch);
  }

  void finish(Execution& execution) override {
    size_t rows = 0;
    for (const auto piece : pieces_) {
      rows += piece.size();
    }
    // A small table is kept sparse, so that a probe that misses nearly always sees an empty slot at once.
    table.reserve(std::max(rows, std::min(16 * rows, 16'000UZ)));
    const size_t tasks = rows / (8 * execution.batch_rows) + 1;
    for_each_index(execution, tasks, [&](size_t task) {
      std::vector<Key> keys;
      for (size_t piece = task; piece < pieces_.size(); piece += tasks) {
        insert(pieces_[piece], keys);
      }
    });
  }

  const JoinShape shape;
  const KeyCodec codec;
  RecordTable table;

 private:
  /// Build rows have their own null group, so a key with a null matches nothing.
  static constexpr uint32_t build_null_group = 1;

  class BuildWriter final : public Writer {
   public:
    BuildWriter(JoinTable& join, Arena& storage, Arena& scratch) : join_{join}, storage_{storage}, scratch_{scratch} {}

    void push(const Batch& batch) override {
      const Arena::Scope scope{scratch_};
      const auto keys = join_.codec.encode(key_columns(batch, join_.shape), build_null_group, scratch_);
      const auto values = encode_rows(value_columns(batch, join_.shape), scratch_, scratch_);
      const auto rows = pieces_.emplace_back(storage_.allocate_span<char*>(batch.rows));
      for (size_t row = 0; row < batch.rows; ++row) {
        rows[row] = storage_.allocate(row_layout.size(keys[row].size + values[row].size()));
        copy_padded(row_layout.write(rows[row], keys[row]), values[row]);
      }
    }

    void close() override {
      const std::scoped_lock lock{join_.mutex_};
      join_.pieces_.insert(join_.pieces_.end(), pieces_.begin(), pieces_.end());
    }

   private:
    JoinTable& join_;
    Arena& storage_;
    Arena& scratch_;
    std::vector<std::span<char*>> pieces_;
  };

  /// Threads insert at once. Rows go in last first, so that one batch's rows of a key are chained in their order.
  void insert(std::span<char* const> piece, std::vector<Key>& keys) const {
    const std::vector<char*> rows{piece.rbegin(), piece.rend()};
    keys.resize(rows.size());
    std::ranges::transform(rows, keys.begin(), [](const char* row) { return row_layout.key(row); });
    const auto view = table.view();
    view.find_each(keys, [&](size_t row, Slot& first_slot, Slot held) {
      for (Slot* slot = &first_slot;; std::tie(slot, held) = view.find(keys[row])) {
        link_of(rows[row]).store(held, std::memory_order_relaxed);
        if (std::atomic_ref{*slot}.compare_exchange_strong(held, RecordTable::slot_for(rows[row], keys[row].hash))) {
          return;
        }
      }
    });
  }

  size_t count_morsels(Execution&) override { return pieces_.size(); }

  void read_morsel(size_t index, Worker& worker, Consumer& out) override {
    auto* cursors = worker.scratch.allocate<const char*>(pieces_[index].size());
    size_t count = 0;
    for (char* row : pieces_[index]) {
      cursors[count] = values_of(row);
      count += has_matched(row) == (shape.build_alone == Alone::matched);
    }
    if (count > 0) {
      out.push(side_by_side(null_batch(shape.probe_values, count, worker.scratch),
                            decode_rows(shape.build_values, {cursors, count}, worker.scratch), worker.scratch));
    }
  }

  std::mutex mutex_;
  std::list<Arena> arenas_;
  std::vector<std::span<char*>> pieces_;
};

class Probe final : public Consumer {
 public:
  Probe(const JoinTable& join, Worker& worker, Consumer& out)
      : join_{join},
        shape_{join.shape},
        worker_{worker},
        arena_{worker.scratch},
        out_{out},
        condition_{shape_.pair_rows.evaluator({&shape_.condition, shape_.condition ? 1UZ : 0})},
        padding_{encode_rows(null_batch(shape_.build_values, 1, storage_), storage_, storage_)[0].data()} {}

  void push(const Batch& batch) override {
    const Arena::Scope scope{arena_};
    const Batch values = value_columns(batch, shape_);
    // For each row, the first build row that has its key.
    const auto matches = arena_.allocate_span<char*>(batch.rows);
    join_.table.view().find_each(
        join_.codec.encode(key_columns(batch, shape_), 0, arena_),
        [matches](size_t row, Slot&, Slot held) { matches[row] = RecordTable::record_of(held); });
    if (shape_.condition) {
      push_checked_pairs(values, matches);
    } else if (shape_.build_alone != Alone::none) {
      for (char* match : matches) {
        while (match && mark_matched(match)) {
          match = next_row(match);
        }
      }
    }
    push_rows(values, matches, shape_.pairs && !shape_.condition);
  }

 private:
  /// The rows that are wanted when they match, and those wanted when they do not. It takes no branch on a match.
  Rows choose_rows(std::span<char* const> matches, bool matched, bool unmatched) {
    auto* rows = arena_.allocate<uint32_t>(matches.size());
    size_t count = 0;
    for (uint32_t row = 0; row < matches.size(); ++row) {
      rows[count] = row;
      count += matches[row] ? matched : unmatched;
    }
    return {rows, count};
  }

  /// Pushes the rows that come out alone and, if `with_pairs`, the pairs among them in their order.
  void push_rows(const Batch& values, std::span<char* const> matches, bool with_pairs) {
    const Rows rows = choose_rows(matches, with_pairs || shape_.probe_alone == Alone::matched,
                                  shape_.probe_alone == Alone::unmatched);
    const auto partners = arena_.allocate_span<char*>(rows.size());
    bool repeats = false;
    for (size_t i = 0; i < rows.size(); ++i) {
      partners[i] = with_pairs ? matches[rows[i]] : nullptr;
      repeats |= partners[i] && next_row(partners[i]);
    }
    if (repeats) {
      for_each_pairing(rows, matches,
                       [&](Rows some, auto others) { out_.push(pair(take(values, some, arena_), others)); });
    } else if (!rows.empty()) {
      out_.push(pair(rows.size() == values.rows ? values : take(values, rows, arena_), partners));
    }
  }

  /// Pushes and marks the pairs that meet the condition, and clears the match of each row that is in none.
  void push_checked_pairs(const Batch& values, std::span<char*> matches) {
    auto* met = arena_.allocate_zeroed<char*>(matches.size());
    for_each_pairing(choose_rows(matches, true, false), matches, [&](Rows rows, std::span<char* const> partners) {
      const Batch pairs = pair(take(values, rows, arena_), partners);
      const Rows kept = true_rows(condition_.evaluate(pairs, arena_)[0], arena_);
      for (const uint32_t i : kept) {
        met[rows[i]] = partners[i];
        mark_matched(partners[i]);
      }
      if (shape_.pairs && !kept.empty()) {
        out_.push(take(pairs, kept, arena_));
      }
    });
    std::copy_n(met, matches.size(), matches.begin());
  }

  /// Calls `visit(rows, partners)` for each row with every build row of its key, a batch at a time.
  template <class Visit>
  void for_each_pairing(Rows chosen, std::span<char* const> matches, Visit&& visit) {
    const size_t capacity = worker_.execution.batch_rows;
    auto* rows = arena_.allocate<uint32_t>(capacity);
    auto* partners = arena_.allocate<char*>(capacity);
    size_t count = 0;
    const auto flush = [&] {
      const Arena::Scope scope{arena_};
      worker_.execution.check();
      visit(Rows{rows, count}, std::span<char* const>{partners, count});
      count = 0;
    };
    for (const uint32_t row : chosen) {
      char* match = matches[row];
      do {
        if (count == capacity) {
          flush();
        }
        rows[count] = row;
        partners[count++] = match;
        match = match ? next_row(match) : nullptr;
      } while (match);
    }
    if (count > 0) {
      flush();
    }
  }

  /// Puts each partner's values, or nulls where there is none, beside the probe side's.
  Batch pair(const Batch& values, std::span<char* const> partners) {
    const auto cursors = arena_.allocate_span<const char*>(partners.size());
    std::ranges::transform(partners, cursors.begin(), [&](const char* row) { return row ? values_of(row) : padding_; });
    return side_by_side(values, decode_rows(shape_.build_values, cursors, arena_), arena_);
  }

  const JoinTable& join_;
  const JoinShape& shape_;
  Worker& worker_;
  Arena& arena_;
  Consumer& out_;
  Evaluator condition_;
  Arena storage_;
  /// The build side's values, all null.
  const char* padding_;
};

}  // namespace

HashJoin make_hash_join(JoinShape shape, MemoryBudget& budget) {
  const auto join = std::make_shared<JoinTable>(std::move(shape), budget);
  return {.build = join,
          .probe = [join](Worker& worker, Consumer& out) { return std::make_unique<Probe>(*join, worker, out); },
          .build_alone = join->shape.build_alone == Alone::none ? nullptr : make_source(join)};
}

}  // namespace trotter
