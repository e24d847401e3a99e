#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/memory/byte_buffer.hpp"
#include "runtime/pipeline.hpp"
#include "storage/codec/codec.hpp"

namespace trotter {

/// A format's half of a store: appends a batch's rows as bytes. Each thread has its own. What it puts in `scratch` is
/// freed when it returns.
using RowEncoder = std::function<void(const Batch& batch, ByteBuffer& out, Arena& scratch)>;

/// Turns rows into bytes on every thread, and delivers the bytes in morsel order.
///
/// The thread of the earliest unfinished morsel, the head, delivers as it goes. Others park their bytes and go on,
/// and whoever finishes the head delivers those that follow it. A thread that gets too far ahead waits.
class OrderedSink : public Sink {
 public:
  /// Whole rows of one morsel: members that are compressed already, and then bytes that are not.
  struct Piece {
    ByteBuffer compressed;
    ByteBuffer plain;
    double position = 0;

    [[nodiscard]] size_t size() const { return compressed.size() + plain.size(); }
  };

  /// Each thread copies `encoder`. Without a codec, every piece is plain.
  explicit OrderedSink(RowEncoder encoder, const Codec* codec = nullptr);

  std::unique_ptr<Writer> open(Worker& worker) final;
  void end_pipeline() override;

 protected:
  /// Takes the pieces in order, from one thread at a time, which holds no lock. None is empty.
  virtual void deliver(const Piece& piece) = 0;

 private:
  class MorselWriter;

  /// Delivers and empties `piece` if its morsel is the head.
  void offer(Piece& piece, const Worker& worker);
  /// Delivers or parks a morsel's last piece, and leaves an empty one in its place.
  void complete(Piece& piece, const Worker& worker);
  /// Waits until the morsel is the head, and gives true, or until there is room for `piece` to wait.
  bool await_room(std::unique_lock<std::mutex>& lock, const Piece& piece, const Worker& worker);
  void drain(Piece& piece);

  RowEncoder encoder_;
  const Codec* codec_;

  std::mutex mutex_;
  std::condition_variable advanced_;
  size_t head_ = 0;
  std::map<size_t, Piece> parked_;
  size_t parked_bytes_ = 0;
  std::vector<Piece> spare_;
};

}  // namespace trotter
