#include "storage/codec/read_ahead.hpp"

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "storage/codec/decompressor.hpp"

namespace trotter {
namespace {

class ReadAhead final : public ByteStream {
 public:
  explicit ReadAhead(std::unique_ptr<ByteStream> bytes) : bytes_{std::move(bytes)} {}

  size_t read(std::span<char> into) override {
    size_t count = 0;
    std::unique_lock lock{mutex_};
    while (count < into.size()) {
      changed_.wait(lock, [&] { return emptied_ < filled_ || !has_helper_; });
      if (emptied_ < filled_) {
        count += take_from_ring(into.subspan(count), lock);
      } else if (!ended_) {
        count += read_source(into.subspan(count), lock);
        consumed_ = bytes_->consumed();
      } else if (failure_) {
        std::rethrow_exception(failure_);
      } else {
        break;
      }
    }
    return count;
  }

  [[nodiscard]] uint64_t consumed() const override { return consumed_; }

  bool work_ahead() override {
    std::unique_lock lock{mutex_};
    const auto has_work = [&] { return !ended_ && filled_ - emptied_ < ring_.size(); };
    if (has_helper_ || !has_work()) {
      return false;
    }
    for (Piece& piece : ring_) {
      piece.room.reserve(piece_bytes);
    }
    has_helper_ = true;
    changed_.wait(lock, [&] { return !source_in_use_; });
    while (has_work()) {
      Piece& piece = ring_[filled_ % ring_.size()];
      piece.unread = {piece.room.data(), read_source({piece.room.data(), piece_bytes}, lock)};
      piece.consumed = bytes_->consumed();
      ++filled_;
    }
    has_helper_ = false;
    changed_.notify_all();
    return true;
  }

 private:
  static constexpr size_t piece_bytes = 256 << 10;

  struct Piece {
    ByteBuffer room;
    std::string_view unread;
    uint64_t consumed = 0;
  };

  size_t take_from_ring(std::span<char> into, std::unique_lock<std::mutex>& lock) {
    Piece& piece = ring_[emptied_ % ring_.size()];
    lock.unlock();
    const size_t count = move_bytes(piece.unread, into);
    consumed_ = piece.consumed;
    lock.lock();
    emptied_ += piece.unread.empty();
    return count;
  }

  /// Reads outside the lock. A failure is kept until the reader reaches it.
  size_t read_source(std::span<char> into, std::unique_lock<std::mutex>& lock) {
    source_in_use_ = true;
    lock.unlock();
    size_t count = 0;
    std::exception_ptr failure;
    try {
      count = bytes_->read(into);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    source_in_use_ = false;
    ended_ = count < into.size();
    failure_ = failure;
    changed_.notify_all();
    return count;
  }

  std::unique_ptr<ByteStream> bytes_;
  /// It belongs to the thread that reads.
  uint64_t consumed_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<Piece, 8> ring_;
  size_t filled_ = 0;
  size_t emptied_ = 0;
  bool has_helper_ = false;
  bool source_in_use_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<ByteStream> read_ahead(std::unique_ptr<ByteStream> bytes) {
  return std::make_unique<ReadAhead>(std::move(bytes));
}

}  // namespace trotter
