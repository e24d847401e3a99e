#include "storage/table/index.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "runtime/threads.hpp"
#include "runtime/time/zone.hpp"
#include "runtime/vector/builder.hpp"
#include "runtime/vector/sort_key.hpp"
#include "storage/table/index_file.hpp"
#include "storage/table/table_loader.hpp"

namespace trotter::tables {
namespace {

/// What one column holds in one block.
struct ValueRange {
  struct End {
    /// Empty until there is a value.
    std::string key;
    Value value;
  };

  End least;
  End greatest;
  bool has_null = false;
};

/// Takes batches of the indexed columns and then the rows' offsets, from any thread.
class Summariser {
 public:
  explicit Summariser(const IndexFolder& index) : types_{index.summary_types()}, width_{index.positions().size()} {}

  void add(const Batch& batch, Arena& arena) {
    const auto block_of = [offsets = batch[width_].values<uint64_t>()](size_t row) {
      return offsets[row] / index_block_bytes;
    };
    for (size_t column = 0; column < width_; ++column) {
      const std::span<const std::string_view> keys = sort_keys(batch[column], arena);
      for (size_t first = 0, end = 0; first < batch.rows; first = end) {
        for (; end < batch.rows && block_of(end) == block_of(first); ++end) {
        }
        widen(block_of(first), column, slice(batch[column], first, end - first, arena),
              keys.subspan(first, end - first));
      }
    }
  }

  /// Requires that it has had a row.
  [[nodiscard]] Batch finish(Arena& arena) const {
    const auto columns = arena.allocate_span<Vector>(types_.size());
    for (size_t column = 0; column < width_; ++column) {
      VectorBuilder least{types_[3 * column], arena};
      VectorBuilder greatest{types_[3 * column], arena};
      VectorBuilder has_null{Kind::boolean, arena};
      const auto append = [&](VectorBuilder& to, const Value& value) {
        value.is_null() ? to.append_null() : to.append_from(value.repeat(1, arena), 0);
      };
      for (size_t i = column; i < ranges_.size(); i += width_) {
        append(least, ranges_[i].least.value);
        append(greatest, ranges_[i].greatest.value);
        has_null.append(ranges_[i].has_null);
      }
      std::ranges::copy(std::array{least.finish(), greatest.finish(), has_null.finish()}, &columns[3 * column]);
    }
    return {columns, ranges_.size() / width_};
  }

  [[nodiscard]] bool empty() const { return ranges_.empty(); }

 private:
  void widen(size_t block, size_t column, const Vector& values, std::span<const std::string_view> keys) {
    size_t low = keys.size();
    size_t high = keys.size();
    bool has_null = false;
    for (size_t row = 0; row < keys.size(); ++row) {
      has_null |= values.is_null(row);
      if (!values.is_null(row)) {
        low = low == keys.size() || keys[row] < keys[low] ? row : low;
        high = high == keys.size() || keys[row] > keys[high] ? row : high;
      }
    }
    const std::scoped_lock lock{mutex_};
    ranges_.resize(std::max(ranges_.size(), (block + 1) * width_));
    ValueRange& range = ranges_[block * width_ + column];
    range.has_null |= has_null;
    if (low < keys.size() && (range.least.key.empty() || keys[low] < range.least.key)) {
      range.least = {std::string{keys[low]}, Value{values, low}};
    }
    if (high < keys.size() && keys[high] > range.greatest.key) {
      range.greatest = {std::string{keys[high]}, Value{values, high}};
    }
  }

  std::span<const Type> types_;
  size_t width_;
  std::mutex mutex_;
  /// Block by block.
  std::vector<ValueRange> ranges_;
};

void read_all(Source& source, Summariser& summariser, Execution& execution) {
  struct Feeder final : Consumer {
    Feeder(Summariser& to, Execution& shared) : summariser{to}, worker{shared} {}
    void push(const Batch& batch) override { summariser.add(batch, worker.scratch); }

    Summariser& summariser;
    Worker worker;
  };
  run_on_threads(execution, source.prepare(execution), [&] {
    Feeder feeder{summariser, execution};
    const auto reader = source.open(feeder.worker);
    for (execution.check(); reader->claim(); execution.check()) {
      reader->read(feeder);
    }
  });
}

/// File times come from a coarse clock. A file that is read within the tick of its last change could change again, and
/// look the same.
void outlast_last_change(const FileStatus& status) {
  constexpr int64_t tick_millis = 20;
  const int64_t age = current_millis() - status.changed / 1'000'000;
  if (age < tick_millis) {
    ::usleep(static_cast<useconds_t>(std::min(tick_millis - age, tick_millis) * 1000));
  }
}

}  // namespace

void rebuild_index(const Table& table, const TableIndex& index, const std::function<bool(const Partition&)>& wanted,
                   const Environment& environment, const std::atomic<bool>& cancelled) {
  const auto choose = [&](std::vector<Partition>& partitions) {
    std::erase_if(partitions, [&](const Partition& partition) { return wanted && !wanted(partition); });
  };
  Execution execution{environment, cancelled};
  for (const auto& [partition, files] : list_table_files(table, environment, {}, choose)) {
    const IndexFolder folder{table, index, partition, environment};
    std::vector<size_t> positions = folder.positions();
    positions.push_back(table.all_columns().size() + std::to_underlying(VirtualColumn::block_offset));
    for (const FoundFile& file : files) {
      Arena arena;
      if (folder.positions().empty() || file.status.size == 0 || folder.read(file, arena)) {
        continue;
      }
      outlast_last_change(file.status);
      Summariser summariser{folder};
      read_all(*scan_partition(table, {partition, {file}}, positions, environment), summariser, execution);
      if (!summariser.empty()) {
        folder.write(file, summariser.finish(arena));
      }
    }
    folder.keep_only(files);
  }
}

}  // namespace trotter::tables
