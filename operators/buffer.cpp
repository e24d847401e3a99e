#include <algorithm>
#include <list>
#include <mutex>
#include <numeric>

#include "operators/sort.hpp"
#include "runtime/vector/row_codec.hpp"

namespace trotter {
namespace {

class Buffer final : public Sink, public HeldRows {
 public:
  explicit Buffer(SortShape shape) : shape_{std::move(shape)} {}

  std::unique_ptr<Writer> open(Worker& worker) override {
    const std::scoped_lock lock{mutex_};
    limit_ = shape_.limit();
    return std::make_unique<BufferWriter>(*this, arenas_.emplace_back(worker.execution.memory), worker);
  }

  /// Morsels are claimed in order, so once there are enough rows, no new one can hold any of the first.
  [[nodiscard]] bool satisfied() const override { return rows_ >= limit_; }

 private:
  /// A pipeline and a morsel of it.
  using Place = std::pair<size_t, size_t>;

  struct Piece {
    Place place;
    std::span<const char*> rows;
    size_t first_row = 0;
  };

  class BufferWriter final : public Writer {
   public:
    BufferWriter(Buffer& buffer, Arena& storage, Worker& worker)
        : buffer_{buffer}, storage_{storage}, worker_{worker} {}

    void push(const Batch& batch) override {
      const Place place{worker_.pipeline, worker_.morsel.index};
      if (!buffer_.wants(place)) {
        return;
      }
      const Arena::Scope scope{worker_.scratch};
      const auto rows = storage_.allocate_span<const char*>(batch.rows);
      std::ranges::transform(encode_rows(batch, storage_, worker_.scratch), rows.begin(), &std::string_view::data);
      buffer_.add({place, rows}, batch);
    }

   private:
    Buffer& buffer_;
    Arena& storage_;
    Worker& worker_;
  };

  bool wants(Place place) {
    const std::scoped_lock lock{mutex_};
    return !satisfied() || place < latest_;
  }

  void add(const Piece& piece, const Batch& batch) {
    const std::scoped_lock lock{mutex_};
    types_.resize(batch.columns.size());
    std::ranges::transform(batch.columns, types_.begin(), &Vector::type);
    pieces_.push_back(piece);
    latest_ = std::max(latest_, piece.place);
    rows_ += batch.rows;
  }

  size_t count_morsels(Execution& execution) override {
    constexpr size_t fewest_rows = 64;
    const size_t total = std::min<size_t>(rows_, limit_);
    const size_t morsel_rows = std::max(total / (8 * execution.threads), fewest_rows);
    std::ranges::stable_sort(pieces_, {}, &Piece::place);
    std::vector<Piece> morsels;
    size_t rows = 0;
    for (Piece& piece : pieces_) {
      while (!piece.rows.empty() && rows < total) {
        const size_t count = std::min({piece.rows.size(), morsel_rows, total - rows});
        morsels.push_back({.rows = piece.rows.first(count), .first_row = rows});
        piece.rows = piece.rows.subspan(count);
        rows += count;
      }
    }
    pieces_ = std::move(morsels);
    return pieces_.size();
  }

  void read_morsel(size_t index, Worker& worker, Consumer& out) override {
    const Piece& piece = pieces_[index];
    const auto numbers = worker.scratch.allocate_span<int64_t>(shape_.numbering ? piece.rows.size() : 0);
    std::iota(numbers.begin(), numbers.end(), piece.first_row + 1);
    push_encoded(types_, piece.rows, numbers, worker, out);
  }

  SortShape shape_;
  std::mutex mutex_;
  std::list<Arena> arenas_;
  std::vector<Type> types_;
  std::vector<Piece> pieces_;
  Place latest_;
  std::atomic<size_t> rows_ = 0;
  std::atomic<size_t> limit_ = ~0UZ;
};

}  // namespace

Breaker make_buffer(SortShape shape) {
  const auto buffer = std::make_shared<Buffer>(std::move(shape));
  return {buffer, make_source(buffer)};
}

void push_encoded(std::span<const Type> types, std::span<const char*> rows, std::span<const int64_t> numbers,
                  Worker& worker, Consumer& out) {
  const Batch values = decode_rows(types, rows, worker.scratch);
  const Vector number{.type = Kind::int64, .size = rows.size(), .data = numbers.data()};
  out.push(numbers.empty() ? values : side_by_side(values, {{&number, 1}, rows.size()}, worker.scratch));
}

}  // namespace trotter
