// Piggybank's SequenceFileLoader. Each file names its own classes, so the fields carry their types with them.

#include <algorithm>
#include <cstdlib>

#include "runtime/dynamic.hpp"
#include "runtime/text/stray_bytes.hpp"
#include "runtime/time/zone.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/format/rows/reading.hpp"
#include "storage/sequence/formats.hpp"
#include "storage/sequence/records.hpp"

namespace trotter {
namespace sequence {
namespace {

using Texts = std::span<const std::string_view>;

template <class Read>
Vector read_all(Kind kind, Texts stored, Arena& arena, Read read) {
  auto* values = arena.allocate<std::invoke_result_t<Read, Cursor>>(stored.size());
  std::ranges::transform(stored, values, [&](std::string_view bytes) { return read(Cursor{bytes}); });
  return {.type = kind, .size = stored.size(), .data = values};
}

template <class Stored, class Slot = Stored>
Vector read_fixed(Kind kind, Texts stored, Arena& arena) {
  return read_all(kind, stored, arena, [](Cursor bytes) { return static_cast<Slot>(bytes.take_fixed<Stored>()); });
}

DateTime read_datetime(Cursor bytes) {
  const auto millis = bytes.take_fixed<int64_t>();
  const auto minutes = bytes.take_fixed<int16_t>();
  if (!fits_datetime(millis) || std::abs(minutes) >= 24 * 60) {
    reject("a datetime is out of range");
  }
  return {millis, fixed_zone(minutes)};
}

Vector read_column(Writable writable, Texts stored, Arena& arena) {
  switch (writable) {
    case Writable::null: return null_vector(Kind::dynamic, stored.size(), arena);
    case Writable::text:
      return read_all(Kind::string, stored, arena, [&](Cursor text) { return read_utf8(text.rest(), arena); });
    case Writable::boolean: return read_fixed<int8_t, bool>(Kind::boolean, stored, arena);
    case Writable::int8: return read_fixed<int8_t, int32_t>(Kind::int32, stored, arena);
    case Writable::int16: return read_fixed<int16_t, int32_t>(Kind::int32, stored, arena);
    case Writable::int32: return read_fixed<int32_t>(Kind::int32, stored, arena);
    case Writable::int64: return read_fixed<int64_t>(Kind::int64, stored, arena);
    case Writable::float32: return read_fixed<int32_t>(Kind::float32, stored, arena);
    case Writable::float64: return read_fixed<int64_t>(Kind::float64, stored, arena);
    case Writable::vint:
      return read_all(Kind::int32, stored, arena, [](Cursor bytes) { return static_cast<int32_t>(bytes.take_vint()); });
    case Writable::vlong: return read_all(Kind::int64, stored, arena, [](Cursor bytes) { return bytes.take_vint(); });
    case Writable::datetime: return read_all(Kind::datetime, stored, arena, read_datetime);
    case Writable::bytes: break;
  }
  return {.type = Kind::bytes, .size = stored.size(), .data = stored.data()};
}

class FieldParser final : public PairParser {
 public:
  FieldParser(std::vector<ScanField> fields, Worker& worker)
      : PairParser{worker, asks_for(fields, 0), asks_for(fields, 1)}, fields_{std::move(fields)} {}

 private:
  void push(const Pairs& pairs, const Section& /*section*/, Consumer& out) override {
    Arena& arena = worker_.scratch;
    const auto column = [&](size_t position) {
      return position == 0 ? read_column(writable_named(header().key_class), pairs.keys, arena)
                           : read_column(writable_named(header().value_class), pairs.values, arena);
    };
    out.push(pick_columns(fields_, pairs.size(), 2, column, arena));
  }

  std::vector<ScanField> fields_;
};

class SequenceLoader final : public Loader {
 public:
  explicit SequenceLoader(FileSystem& files) : files_{files} {}

  [[nodiscard]] Type untyped_field() const override { return Kind::dynamic; }
  [[nodiscard]] std::unique_ptr<Source> scan(ScanRequest request) const override {
    return scan_sections(
        request.files, [&files = files_, inputs = request.files](size_t file) { return files.open(inputs[file].path); },
        [fields = request.fields](Worker& worker) { return std::make_unique<FieldParser>(fields, worker); });
  }

 private:
  FileSystem& files_;
};

}  // namespace
}  // namespace sequence

FormatEntry sequence_file_loader_format() {
  static constexpr std::string_view usage = "SequenceFileLoader()";
  return {.names = {"org.apache.pig.piggybank.storage.SequenceFileLoader"},
          .usage = usage,
          .summary =
              "A row of two fields, the key and the value, for each record of a SequenceFile, however it is "
              "compressed. Each may be Text, or a Bytes, Boolean, Byte, Short, Int, Long, VInt, VLong, Float, Double, "
              "DateTime or Null Writable. Any other class is an error if the script uses that field.",
          .make_loader = [](const auto& options, const auto& /*locations*/, const Environment& environment) {
            expect_options(options, 0, 0, usage);
            return std::make_unique<sequence::SequenceLoader>(*environment.files);
          }};
}

}  // namespace trotter
