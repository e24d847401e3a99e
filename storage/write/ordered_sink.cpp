#include "storage/write/ordered_sink.hpp"

#include <chrono>

#include "runtime/error.hpp"

namespace trotter {
namespace {

/// A morsel offers its bytes each time that it has this many, while they are still in the cache.
constexpr size_t offer_bytes = 512 << 10;
/// Fewer bytes than this compress badly alone, so they stay plain, for the file to gather.
constexpr size_t least_member_bytes = 32 << 10;
constexpr size_t most_parked_bytes = 32 << 20;
/// A parked piece keeps its buffers, which the largest piece to use them may have grown.
constexpr size_t most_parked_pieces = 64;

OrderedSink::Piece empty_piece(const Worker& worker) {
  return {ByteBuffer{worker.execution.memory}, ByteBuffer{worker.execution.memory}};
}

}  // namespace

class OrderedSink::MorselWriter final : public Writer {
 public:
  MorselWriter(OrderedSink& sink, Worker& worker)
      : sink_{sink},
        worker_{worker},
        encoder_{sink.encoder_},
        compressor_{sink.codec_ ? sink.codec_->make_compressor() : nullptr},
        piece_{empty_piece(worker)} {}

  void push(const Batch& batch) override {
    const Arena::Scope scope{worker_.scratch};
    encoder_(batch, piece_.plain, worker_.scratch);
    if (piece_.plain.size() >= offer_bytes) {
      seal();
      sink_.offer(piece_, worker_);
    }
  }

  void end_morsel() override {
    seal();
    sink_.complete(piece_, worker_);
  }

 private:
  void seal() {
    piece_.position = worker_.morsel.position;
    if (compressor_ && piece_.plain.size() >= least_member_bytes) {
      compressor_->compress(piece_.plain.view(), piece_.compressed);
      piece_.plain.clear();
    }
  }

  OrderedSink& sink_;
  Worker& worker_;
  RowEncoder encoder_;
  std::unique_ptr<Compressor> compressor_;
  Piece piece_;
};

OrderedSink::OrderedSink(RowEncoder encoder, const Codec* codec) : encoder_{std::move(encoder)}, codec_{codec} {}

std::unique_ptr<Sink::Writer> OrderedSink::open(Worker& worker) {
  return std::make_unique<MorselWriter>(*this, worker);
}

void OrderedSink::end_pipeline() {
  if (!parked_.empty()) {
    internal_error("a morsel never ended, and those after it were not written");
  }
  head_ = 0;
  spare_.clear();
}

void OrderedSink::offer(Piece& piece, const Worker& worker) {
  std::unique_lock lock{mutex_};
  if (await_room(lock, piece, worker)) {
    lock.unlock();
    drain(piece);
  }
}

void OrderedSink::complete(Piece& piece, const Worker& worker) {
  std::unique_lock lock{mutex_};
  if (!await_room(lock, piece, worker)) {
    Piece& parked = parked_[worker.morsel.index] = empty_piece(worker);
    if (piece.size() > 0) {
      parked_bytes_ += piece.size();
      std::swap(parked, piece);
      if (!spare_.empty()) {
        std::swap(piece, spare_.back());
        spare_.pop_back();
      }
    }
    return;
  }
  lock.unlock();
  drain(piece);
  lock.lock();
  // The head moves on only once its bytes are delivered, which is what keeps other threads from delivering.
  while (auto next = parked_.extract(++head_)) {
    if (const size_t size = next.mapped().size(); size > 0) {
      lock.unlock();
      advanced_.notify_all();
      drain(next.mapped());
      lock.lock();
      parked_bytes_ -= size;
      spare_.push_back(std::move(next.mapped()));
    }
  }
  advanced_.notify_all();
}

bool OrderedSink::await_room(std::unique_lock<std::mutex>& lock, const Piece& piece, const Worker& worker) {
  while (head_ != worker.morsel.index) {
    if (piece.size() == 0 ||
        (parked_bytes_ + piece.size() <= std::min(most_parked_bytes, worker.execution.memory.limit() / 16) &&
         parked_.size() < most_parked_pieces + worker.execution.threads)) {
      return false;
    }
    advanced_.wait_for(lock, std::chrono::milliseconds{10});
    worker.execution.check();
  }
  return true;
}

void OrderedSink::drain(Piece& piece) {
  if (piece.size() > 0) {
    deliver(piece);
    piece.compressed.clear();
    piece.plain.clear();
  }
}

}  // namespace trotter
