// A file is a run of records, each of which is a mark and then a tuple. The mark can also occur within a value, so
// files are cut by walking their records, never by searching for it.

#include "storage/format/binary/bin_storage.hpp"

#include "runtime/error.hpp"
#include "storage/format/binary/datum.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/format/rows/reading.hpp"
#include "storage/fs/paths.hpp"
#include "storage/scan/chunk_readers.hpp"

namespace trotter {
namespace {

using Fault = datum::Reader::Fault;

constexpr std::string_view usage = "BinStorage([caster])";
constexpr std::string_view record_mark = "\x01\x02\x03";

/// Gives the record's width.
size_t start_record(datum::Reader& reader) {
  reader.expect(record_mark);
  return reader.take_tuple_head();
}

size_t whole_records(std::string_view bytes) {
  datum::Reader reader{bytes};
  size_t whole = 0;
  while (reader.good()) {
    whole = bytes.size() - reader.rest().size();
    for (size_t fields = start_record(reader); fields > 0 && reader.good(); --fields) {
      reader.skip();
    }
  }
  // The parser is left to report what is malformed.
  return whole == 0 && reader.fault() == Fault::malformed ? bytes.size() : whole;
}

class BinParser final : public RecordParser {
 public:
  BinParser(std::vector<ScanField> fields, Worker& worker)
      : RecordParser{std::move(fields), Kind::dynamic, worker}, value_{worker.execution.memory} {}

 private:
  void take_record(std::string_view& rest, const LineChunk& chunk, RowCollector& rows, Arena& arena) override {
    datum::Reader reader{rest};
    for (size_t fields = start_record(reader); fields > 0 && reader.good(); --fields) {
      value_.clear();
      rows.wants_next() ? reader.take(value_, arena) : reader.skip();
      rows.add(value_.empty() ? std::nullopt : std::optional{arena.copy(value_.view())});
    }
    if (!reader.good()) {
      fail("{} {} at byte {}", quote(chunk.file.path),
           reader.fault() == Fault::cut_short ? "is cut short, in the BinStorage record"
                                              : "has no valid BinStorage record",
           chunk.offset + (rest.data() - chunk.text.data()));
    }
    rows.end_row();
    rest = reader.rest();
  }

  ByteBuffer value_;
};

/// The type that a schema gives to values of a kind.
Type declared_type(Kind kind) {
  const Type tuple = Type::open_tuple(Kind::dynamic);
  return kind == Kind::open_tuple ? tuple
         : kind == Kind::list     ? Type::list(tuple)
         : kind == Kind::map      ? Type::map(Kind::dynamic)
                                  : kind;
}

/// Pig takes the types of the first record for the schema. A field is left untyped here if the next records show that
/// its type varies, and there is no schema if their widths do.
std::optional<std::vector<Field>> sample_schema(std::string_view records) {
  datum::Reader reader{records};
  std::optional<std::vector<Field>> fields;
  Arena arena;
  ByteBuffer value;
  while (!reader.rest().empty()) {
    const size_t width = start_record(reader);
    if (fields && fields->size() != width) {
      return std::nullopt;
    }
    std::vector<Field>& known = fields ? *fields : fields.emplace();
    for (size_t i = 0; i < width && reader.good(); ++i) {
      value.clear();
      reader.take(value, arena);
      const Type type = value.empty() ? Kind::dynamic : declared_type(Dynamic{value.view()}.kind());
      if (i == known.size()) {
        known.push_back({.type = type});
      } else if (!value.empty() && type != known[i].type) {
        known[i].type = Kind::dynamic;
      }
    }
  }
  return reader.good() ? fields : std::nullopt;
}

std::optional<std::vector<Field>> find_schema(const std::vector<std::string>& locations,
                                              const Environment& environment) {
  constexpr size_t sample_bytes = 64 << 10;
  for (const InputFile& file : existing_inputs(locations, environment)) {
    if (file.size > 0) {
      const std::function<size_t(std::string_view)> by_records = whole_records;
      ByteBuffer buffer;
      return sample_schema(SequentialChunks{open_decompressed(*environment.files, file.path), by_records}
                               .next(sample_bytes, buffer)
                               .text);
    }
  }
  return std::nullopt;
}

void print_records(bool has_schema, const Batch& batch, ByteBuffer& out, Arena& arena) {
  const auto columns = arena.allocate_span<Vector>(batch.columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i] = to_dynamic(batch[i], arena);
  }
  for (size_t row = 0; row < batch.rows; ++row) {
    out.append(record_mark);
    if (has_schema || columns[0].is_null(row)) {
      datum::append_tuple_head(columns.size(), out);
    }
    for (const Vector& column : columns) {
      datum::append(Dynamic{column.text(row)}, out);
    }
  }
}

/// Pig casts a stored bytearray only if it is told how. Here that is always as text.
void check_caster(const std::vector<std::string>& options) {
  expect_options(options, 0, 1, usage);
  choose_option(options, 0, {"Utf8StorageConverter", "org.apache.pig.builtin.Utf8StorageConverter"});
}

}  // namespace

FormatEntry bin_storage_format() {
  return {.names = {"BinStorage"},
          .usage = usage,
          .summary =
              "Pig's binary files, which keep every value and its type. The fields have no names, and their types "
              "are taken from the first rows. A stored bytearray casts as text, so the only caster is "
              "`Utf8StorageConverter`.",
          .make_loader =
              [](const auto& options, const auto& locations, const Environment& environment) {
                check_caster(options);
                return make_file_loader({.schema = find_schema(locations, environment),
                                         .untyped_field = Kind::dynamic,
                                         .make_parser = parsers<BinParser>(),
                                         .whole_records = whole_records,
                                         .binary = true});
              },
          .make_storer =
              [](const auto& options, const Environment& environment) {
                check_caster(options);
                const auto describe = [](const StoreRequest& request) {
                  return FolderFormat{.encoder = std::bind_front(print_records, request.schema.has_value())};
                };
                return make_file_storer(describe, Content::binary, environment);
              }};
}

}  // namespace trotter
