#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "storage/sequence/container.hpp"

// A SequenceFile's records, each of which is a key and a value.

namespace trotter::sequence {

/// The classes of key and value that trotter knows.
enum class Writable : uint8_t {
  null,
  text,
  bytes,
  boolean,
  int8,
  int16,
  int32,
  int64,
  vint,
  vlong,
  float32,
  float64,
  datetime
};

constexpr std::string_view text_class = "org.apache.hadoop.io.Text";
constexpr std::string_view bytes_class = "org.apache.hadoop.io.BytesWritable";

/// Throws Malformed for any other class.
Writable writable_named(std::string_view java_class);

/// At most a batch of records. Keys and values are padded, and come without the sizes that Text and BytesWritable
/// start with. They hold nothing if they were not wanted.
struct Pairs {
  std::span<std::string_view> keys;
  std::span<std::string_view> values;
  /// Of each record, or of its block.
  uint64_t* offsets;

  [[nodiscard]] size_t size() const { return values.size(); }
};

/// Reads all three layouts: plain records, records with compressed values, and compressed blocks.
class PairParser : public ContainerParser {
 public:
  void parse(Section& section, Consumer& out) final;

 protected:
  PairParser(Worker& worker, bool wants_keys, bool wants_values);

  /// Whether the records with offsets in [start, end) may be left out.
  [[nodiscard]] virtual bool skips(size_t /*file*/, uint64_t /*start*/, uint64_t /*end*/) const { return false; }
  /// There is at least one pair. What it puts in the worker's scratch memory is freed afterwards.
  virtual void push(const Pairs& pairs, const Section& section, Consumer& out) = 0;

  Worker& worker_;

 private:
  void read_records(Section& section, Consumer& out);
  void read_block(Section& section, Consumer& out);
  Pairs allocate_pairs(size_t count);

  bool wants_keys_;
  bool wants_values_;
  Writable key_ = Writable::null;
  Writable value_ = Writable::null;
  /// As a block has them: the keys' sizes, the keys, the values' sizes and the values.
  ByteBuffer buffers_[4];
};

}  // namespace trotter::sequence
