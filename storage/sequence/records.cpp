#include "storage/sequence/records.hpp"

#include <algorithm>

#include "runtime/error.hpp"

namespace trotter::sequence {
namespace {

constexpr std::pair<std::string_view, Writable> writables[] = {
    {text_class, Writable::text},
    {bytes_class, Writable::bytes},
    {"org.apache.hadoop.io.NullWritable", Writable::null},
    {"org.apache.hadoop.io.BooleanWritable", Writable::boolean},
    {"org.apache.hadoop.io.ByteWritable", Writable::int8},
    {"org.apache.hadoop.io.ShortWritable", Writable::int16},
    {"org.apache.hadoop.io.IntWritable", Writable::int32},
    {"org.apache.hadoop.io.LongWritable", Writable::int64},
    {"org.apache.hadoop.io.VIntWritable", Writable::vint},
    {"org.apache.hadoop.io.VLongWritable", Writable::vlong},
    {"org.apache.hadoop.io.FloatWritable", Writable::float32},
    {"org.apache.hadoop.io.DoubleWritable", Writable::float64},
    {"org.apache.pig.backend.hadoop.DateTimeWritable", Writable::datetime},
};

std::string_view take_writable(Cursor& bytes, Writable writable) {
  switch (writable) {
    case Writable::text: return bytes.take_text();
    case Writable::bytes: return bytes.take(bytes.take_fixed<uint32_t>());
    case Writable::null: return bytes.take(0);
    case Writable::boolean:
    case Writable::int8: return bytes.take(1);
    case Writable::int16: return bytes.take(2);
    case Writable::int32:
    case Writable::float32: return bytes.take(4);
    case Writable::int64:
    case Writable::float64: return bytes.take(8);
    case Writable::datetime: return bytes.take(10);
    case Writable::vint:
    case Writable::vlong: break;
  }
  const char* start = bytes.rest().data();
  bytes.take_vint();
  return {start, bytes.rest().data()};
}

[[gnu::always_inline]] inline std::string_view unwrap(std::string_view stored, Writable writable) {
  Cursor bytes{stored};
  const std::string_view contents = writable == Writable::text ? bytes.take_text() : take_writable(bytes, writable);
  bytes.expect_end();
  return contents;
}

}  // namespace

Writable writable_named(std::string_view java_class) {
  for (const auto& [name, writable] : writables) {
    if (name == java_class) {
      return writable;
    }
  }
  reject(fmt::format("it holds the Java class {}, which is not one of the standard Writables", quote(java_class)));
}

PairParser::PairParser(Worker& worker, bool wants_keys, bool wants_values)
    : ContainerParser{Container::sequence_file}, worker_{worker}, wants_keys_{wants_keys}, wants_values_{wants_values} {
  for (ByteBuffer& buffer : buffers_) {
    buffer = ByteBuffer{worker.execution.memory};
  }
}

void PairParser::parse(Section& section, Consumer& out) {
  key_ = wants_keys_ ? writable_named(header().key_class) : Writable::null;
  value_ = wants_values_ ? writable_named(header().value_class) : Writable::null;
  while (!section.bytes.empty()) {
    header().has_blocks ? read_block(section, out) : read_records(section, out);
  }
}

Pairs PairParser::allocate_pairs(size_t count) {
  Arena& arena = worker_.scratch;
  return {arena.allocate_span<std::string_view>(count), arena.allocate_span<std::string_view>(count),
          arena.allocate<uint64_t>(count)};
}

void PairParser::read_records(Section& section, Consumer& out) {
  const Arena::Scope scope{worker_.scratch};
  const Codec* codec = header().codec;
  Cursor& bytes = section.bytes;
  const Pairs pairs = allocate_pairs(worker_.execution.batch_rows);
  ByteBuffer& members = buffers_[0];
  members.clear();
  size_t count = 0;
  while (count < pairs.size() && !bytes.empty()) {
    if (start_frame(section)) {
      continue;
    }
    const auto size = bytes.take_fixed<uint32_t>();
    const auto key_size = bytes.take_fixed<uint32_t>();
    const std::string_view record = bytes.take(size);
    if (key_size > size) {
      reject("a key is longer than its record");
    }
    if (wants_keys_) {
      pairs.keys[count] = unwrap(record.substr(0, key_size), key_);
    }
    if (wants_values_ && codec) {
      members.append(record.substr(key_size));
    } else if (wants_values_) {
      pairs.values[count] = unwrap(record.substr(key_size), value_);
    }
    pairs.offsets[count++] = section.frame_offset;
  }
  if (count == 0 || skips(section.file, pairs.offsets[0], pairs.offsets[count - 1] + 1)) {
    return;
  }
  if (wants_values_ && codec) {
    // Each value is a member and shows where it ends, so one stream serves them all.
    Cursor values{decompress(*codec, members.view(), buffers_[1])};
    std::ranges::generate(pairs.values.first(count), [&] { return take_writable(values, value_); });
    values.expect_end();
  }
  push({pairs.keys.first(count), pairs.values.first(count), pairs.offsets}, section, out);
}

void PairParser::read_block(Section& section, Consumer& out) {
  if (!start_frame(section)) {
    section.bytes.take(section.sync.size());  // Too few bytes for one mean a file that is cut short.
    reject("a block lacks its sync marker");
  }
  auto left = static_cast<size_t>(section.bytes.take_vint());
  std::string_view stored[4];
  std::ranges::generate(stored, [&] { return section.bytes.take_text(); });
  if (skips(section.file, section.frame_offset, section.frame_offset + 1)) {
    return;
  }
  const auto open = [&](size_t part, bool wanted) {
    return Cursor{wanted ? decompress(*header().codec, stored[part], buffers_[part]) : ""};
  };
  Cursor key_sizes = open(0, wants_keys_);
  Cursor keys = open(1, wants_keys_);
  Cursor value_sizes = open(2, true);
  Cursor values = open(3, wants_values_);
  while (left > 0) {
    const Arena::Scope scope{worker_.scratch};
    const Pairs pairs = allocate_pairs(std::min(left, worker_.execution.batch_rows));
    for (size_t row = 0; row < pairs.size(); ++row) {
      if (wants_keys_) {
        pairs.keys[row] = unwrap(keys.take(key_sizes.take_vint()), key_);
      }
      if (const int64_t size = value_sizes.take_vint(); wants_values_) {
        pairs.values[row] = unwrap(values.take(size), value_);
      }
      pairs.offsets[row] = section.frame_offset;
    }
    left -= pairs.size();
    push(pairs, section, out);
  }
  for (const Cursor& part : {key_sizes, keys, value_sizes, values}) {
    part.expect_end();
  }
}

}  // namespace trotter::sequence
