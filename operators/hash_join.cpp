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

// A build row is a record whose state is the next row with the same key, and whose values follow its key.
const RecordLayout row_layout{sizeof(char*)};
constexpr Slot matched_mark = 1;

char*& next_row(char* row) {
  return *reinterpret_cast<char**>(row + RecordLayout::state_offset);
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
  void insert(std::span<char*> rows, std::vector<Key>& keys) const {
    std::ranges::reverse(rows);
    keys.resize(rows.size());
    std::ranges::transform(rows, keys.begin(), [](const char* row) { return row_layout.key(row); });
    const auto view = table.view();
    view.find_each(keys, [&](size_t row, Slot& first_slot, Slot held) {
      for (Slot* slot = &first_slot;; std::tie(slot, held) = view.find(keys[row])) {
        next_row(rows[row]) = RecordTable::record_of(held);
        if (std::atomic_ref{*slot}.compare_exchange_strong(held, RecordTable::slot_for(rows[row], keys[row].hash))) {
          return;
        }
      }
    });
  }

  size_t count_morsels(Execution& execution) override {
    morsel_slots_ = 16 * execution.batch_rows;
    return (table.slots().size() + morsel_slots_ - 1) / morsel_slots_;
  }

  void read_morsel(size_t index, Worker& worker, Consumer& out) override {
    const auto slots = table.slots().subspan(index * morsel_slots_);
    std::vector<char*> rows(std::min(morsel_slots_, slots.size()));
    size_t count = 0;
    for (const Slot slot : slots.first(rows.size())) {
      rows[count] = RecordTable::record_of(slot);
      count += (slot != 0) & ((slot & matched_mark) == (shape.build_alone == Alone::matched));
    }
    rows.resize(count);
    // The list grows as it is walked, by each row's successor.
    for (size_t start = 0; start < rows.size();) {
      const Arena::Scope scope{worker.scratch};
      const auto cursors =
          worker.scratch.allocate_span<const char*>(std::min(rows.size() - start, worker.execution.batch_rows));
      for (const char*& cursor : cursors) {
        __builtin_prefetch(rows[std::min(start + 16, rows.size() - 1)]);
        cursor = values_of(rows[start]);
        if (char* next = next_row(rows[start++])) {
          rows.push_back(next);
        }
      }
      out.push(side_by_side(null_batch(shape.probe_values, cursors.size(), worker.scratch),
                            decode_rows(shape.build_values, cursors, worker.scratch), worker.scratch));
    }
  }

  std::mutex mutex_;
  std::list<Arena> arenas_;
  std::vector<std::span<char*>> pieces_;
  size_t morsel_slots_ = 0;
};

class Probe final : public Consumer {
 public:
  Probe(const JoinTable& join, Worker& worker, Consumer& out)
      : join_{join}, shape_{join.shape}, worker_{worker}, arena_{worker.scratch}, out_{out} {
    padding_ = encode_rows(null_batch(shape_.build_values, 1, storage_), storage_, storage_)[0].data();
  }

  void push(const Batch& batch) override {
    const Arena::Scope scope{arena_};
    const auto matches = find_matches(batch);
    const Batch values = value_columns(batch, shape_);
    auto* rows = arena_.allocate<uint32_t>(batch.rows);
    auto* cursors = arena_.allocate<const char*>(batch.rows);
    size_t count = 0;
    // Decides without a branch which rows give anything, since matches and misses often mix at random.
    const bool keep_matched = shape_.pairs || shape_.probe_alone == Alone::matched;
    const bool keep_unmatched = shape_.probe_alone == Alone::unmatched;
    bool repeats = false;
    for (uint32_t row = 0; row < batch.rows; ++row) {
      rows[count] = row;
      count += matches[row] ? keep_matched : keep_unmatched;
    }
    for (size_t i = 0; i < count; ++i) {
      char* match = shape_.pairs ? matches[rows[i]] : nullptr;
      cursors[i] = match ? values_of(match) : padding_;
      repeats |= match && next_row(match);
    }
    if (repeats) {
      push_repeats(values, {rows, count}, matches);
    } else if (count > 0) {
      push_pairs(count == batch.rows ? values : take(values, {rows, count}, arena_), {cursors, count});
    }
  }

 private:
  /// For each row, the first build row that has its key.
  std::span<char*> find_matches(const Batch& batch) {
    const auto matches = arena_.allocate_span<char*>(batch.rows);
    const bool mark = shape_.build_alone != Alone::none;
    const auto keys = join_.codec.encode(key_columns(batch, shape_), 0, arena_);
    join_.table.view().find_each(keys, [matches, mark](size_t row, Slot& slot, Slot held) {
      matches[row] = RecordTable::record_of(held);
      if (mark && held != 0 && (held & matched_mark) == 0) {
        std::atomic_ref{slot}.store(held | matched_mark, std::memory_order_relaxed);
      }
    });
    return matches;
  }

  void push_repeats(const Batch& values, Rows kept, std::span<char* const> matches) {
    const size_t capacity = worker_.execution.batch_rows;
    auto* rows = arena_.allocate<uint32_t>(capacity);
    auto* cursors = arena_.allocate<const char*>(capacity);
    size_t count = 0;
    const auto flush = [&] {
      const Arena::Scope scope{arena_};
      worker_.execution.check();
      push_pairs(take(values, {rows, count}, arena_), {cursors, count});
      count = 0;
    };
    for (const uint32_t row : kept) {
      char* match = matches[row];
      do {
        if (count == capacity) {
          flush();
        }
        rows[count] = row;
        cursors[count++] = match ? values_of(match) : padding_;
        match = match ? next_row(match) : nullptr;
      } while (match);
    }
    flush();
  }

  void push_pairs(const Batch& values, std::span<const char*> cursors) {
    out_.push(side_by_side(values, decode_rows(shape_.build_values, cursors, arena_), arena_));
  }

  const JoinTable& join_;
  const JoinShape& shape_;
  Worker& worker_;
  Arena& arena_;
  Consumer& out_;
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
