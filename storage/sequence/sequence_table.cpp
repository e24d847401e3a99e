// Tables that are STORED AS SEQUENCEFILE. Keys mean nothing, and each value is a record of a text SerDe.

#include <algorithm>

#include "runtime/error.hpp"
#include "storage/catalog/names.hpp"
#include "storage/sequence/formats.hpp"
#include "storage/sequence/records.hpp"
#include "storage/table/charset.hpp"
#include "storage/table/line_encoder.hpp"

namespace trotter::tables {
namespace {

using namespace sequence;

struct SequenceScan {
  FileScan request;
  std::unique_ptr<SerDe> serde;
  /// Whether values that hold no line break mean the same as lines, which are cut into fields faster.
  bool reads_as_lines;
  std::optional<Transcoder> transcoder;
};

class ValueParser final : public PairParser, Consumer {
 public:
  ValueParser(std::shared_ptr<const SequenceScan> scan, Worker& worker)
      : PairParser{worker, false, true},
        scan_{std::move(scan)},
        decoder_{scan_->serde->make_decoder(scan_->request.columns)},
        deliver_{scan_->request.deliver},
        transcoder_{scan_->transcoder},
        text_{worker.execution.memory} {}

 private:
  [[nodiscard]] bool skips(size_t file, uint64_t start, uint64_t end) const override {
    return scan_->request.skips && scan_->request.skips(file, start, end);
  }

  void push(const Pairs& pairs, const Section& section, Consumer& out) override {
    if (const std::string& held = header().value_class; held != text_class && held != bytes_class) {
      reject(fmt::format("its values are {}, and a table's must be Text or BytesWritable", held));
    }
    Arena& arena = worker_.scratch;
    file_ = section.file;
    out_ = &out;
    if (transcoder_) {
      for (std::string_view& value : pairs.values) {
        text_.clear();
        transcoder_->convert(value, text_);
        value = arena.copy(text_.view());
      }
    }
    const Placer place = [&](const char* at) {
      const auto holder =
          std::ranges::find_if(pairs.values, [&](auto text) { return at >= text.begin() && at <= text.end(); });
      return holder == pairs.values.end()
                 ? section.path
                 : fmt::format("{}, byte {}", section.path, pairs.offsets[holder - pairs.values.begin()]);
    };
    if (scan_->reads_as_lines && join_lines(pairs.values)) {
      decoder_->decode_lines(text_.view(), place, worker_, *this);
      return;
    }
    const Batch rows =
        decoder_->decode({.type = Kind::bytes, .size = pairs.size(), .data = pairs.values.data()}, place, arena);
    if (rows.rows < pairs.size()) {
      // Nothing says which records made no row, so the rest count as one block.
      std::fill_n(pairs.offsets, rows.rows, pairs.offsets[0]);
    }
    if (rows.rows > 0) {
      push(scan_->request.with_offsets ? with_offsets(rows, pairs.offsets, arena) : rows);
    }
  }

  void push(const Batch& batch) override { deliver_(file_, batch, worker_.scratch, *out_); }

  /// Gives false if a value holds a line break.
  bool join_lines(Records values) {
    size_t size = 0;
    for (const std::string_view value : values) {
      size += value.size() + 1;
    }
    text_.clear();
    char* const start = text_.reserve(size);
    char* to = start;
    // The breaks go in last, so that a search of the whole text finds only those that values hold.
    for (const std::string_view value : values) {
      to = store(copy_padded(to, value), ' ');
    }
    text_.commit(to);
    if (text_.view().contains('\n') || text_.view().contains('\r')) {
      return false;
    }
    to = start;
    for (const std::string_view value : values) {
      to = store(to + value.size(), '\n');
    }
    return true;
  }

  std::shared_ptr<const SequenceScan> scan_;
  std::unique_ptr<RowDecoder> decoder_;
  decltype(FileScan::deliver) deliver_;
  std::optional<Transcoder> transcoder_;
  ByteBuffer text_;
  size_t file_ = 0;
  Consumer* out_ = nullptr;
};

std::unique_ptr<Source> scan_sequence(const FileLayout& layout, FileScan request, const Environment& environment) {
  std::vector<InputFile> files = std::move(request.files);
  const bool reads_as_lines = layout.serde == lazy_simple_serde && !request.with_offsets;
  const auto scan =
      std::make_shared<SequenceScan>(std::move(request), make_serde(layout, environment.settings), reads_as_lines);
  if (const auto charset = foreign_charset(layout)) {
    scan->transcoder.emplace(*charset, Transcoder::Way::to_utf8);
  }
  return scan_sections(std::move(files), scan->request.open,
                       [scan](Worker& worker) { return std::make_unique<ValueParser>(scan, worker); });
}

/// Every key is an empty BytesWritable.
constexpr std::string_view empty_key{"\0\0\0\0", 4};
/// A record's size, its key's size and its key.
constexpr size_t record_head_bytes = 8 + empty_key.size();

void put_record_head(char* record, const char* end) {
  char* key = put_fixed(put_fixed(record, checked_size(end - record - 8)), int32_t{empty_key.size()});
  empty_key.copy(key, empty_key.size());
}

/// Each line as a Text, and with `whole` as the record that holds that.
Records frame_lines(Records lines, bool whole, Arena& arena) {
  const auto records = arena.allocate_span<std::string_view>(lines.size());
  // `copy_padded` writes past its end.
  char* to = arena.allocate(joined(lines).size() + lines.size() * (record_head_bytes + longest_vint) + 32);
  for (size_t row = 0; row < lines.size(); ++row) {
    const std::string_view value = lines[row].substr(0, lines[row].size() - 1);
    char* const start = to;
    to = copy_padded(put_vint(to + (whole ? record_head_bytes : 0), std::ssize(value)), value);
    if (whole) {
      put_record_head(start, to);
    }
    records[row] = {start, to};
  }
  return records;
}

/// The next of some Texts, with its size.
std::string_view take_whole_text(Cursor& texts) {
  const char* start = texts.rest().data();
  return {start, texts.take_text().end()};
}

BlockPacker record_packer(const Codec& codec) {
  return [compressor = std::shared_ptr{codec.make_compressor()}](std::string_view values, ByteBuffer& out) {
    for (Cursor texts{values}; !texts.empty();) {
      const size_t start = out.size();
      out.commit(out.reserve(record_head_bytes) + record_head_bytes);
      compressor->compress(take_whole_text(texts), out);
      put_record_head(out.data() + start, out.data() + out.size());
    }
  };
}

class SequenceBlockPacker {
 public:
  explicit SequenceBlockPacker(const Codec& codec) : compressor_{codec.make_compressor()} {}

  void operator()(std::string_view values, ByteBuffer& out) {
    sizes_.clear();
    size_t count = 0;
    for (Cursor texts{values}; !texts.empty(); ++count) {
      append_vint(std::ssize(take_whole_text(texts)), sizes_);
    }
    append_vint(checked_size(count), out);
    append_part(std::string(count, empty_key.size()), out);
    append_part(std::string(count * empty_key.size(), '\0'), out);
    append_part(sizes_.view(), out);
    append_part(values, out);
  }

 private:
  void append_part(std::string_view bytes, ByteBuffer& out) {
    member_.clear();
    compressor_->compress(bytes.substr(0, checked_size(bytes.size())), member_);
    append_text(member_.view(), out);
  }

  std::shared_ptr<Compressor> compressor_;
  ByteBuffer sizes_;
  ByteBuffer member_;
};

/// `none`, `record` or `block`.
std::string compression_type(const Settings& settings) {
  for (const std::string_view key : {"mapreduce.output.fileoutputformat.compress.type",
                                     "mapred.output.compression.type", "io.seqfile.compression.type"}) {
    if (const std::optional<std::string> value = settings.text(key)) {
      std::string type = fold_name(*value);
      if (type != "none" && type != "record" && type != "block") {
        fail("{} must be NONE, RECORD or BLOCK, not {}", key, quote(*value));
      }
      return type;
    }
  }
  return "record";
}

FileEncoding encode_sequence(const FileLayout& layout, Unfit unfit, const Environment& environment) {
  const Codec* codec = table_codec(environment.settings);
  const std::string type = codec ? compression_type(environment.settings) : "none";
  const Header header{.key_class = std::string{bytes_class},
                      .value_class = std::string{text_class},
                      .codec = type == "none" ? nullptr : codec,
                      .has_blocks = type == "block"};
  FileEncoding encoding{.make_assembler = assemblers(header)};
  encoding.encoder = [lines = line_encoder(layout, unfit, environment.settings), whole = !header.codec](
                         const Batch& rows, Arena& arena) { return frame_lines(lines(rows, arena), whole, arena); };
  if (header.has_blocks) {
    encoding.make_packer = [codec] { return SequenceBlockPacker{*codec}; };
  } else if (header.codec) {
    encoding.make_packer = [codec] { return record_packer(*codec); };
  }
  return encoding;
}

}  // namespace

TableFormat sequence_format() {
  return {.input_classes = {"org.apache.hadoop.mapred.SequenceFileInputFormat"},
          .output_classes = {"org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat",
                             "org.apache.hadoop.mapred.SequenceFileOutputFormat"},
          .scan = scan_sequence,
          .encoding = encode_sequence};
}

}  // namespace trotter::tables
