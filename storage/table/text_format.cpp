// Text files: one record a line, in any SerDe, codec and character set, between optional header and footer lines.

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "storage/codec/codec.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/scan/chunk_readers.hpp"
#include "storage/scan/converted_lines.hpp"
#include "storage/scan/line_source.hpp"
#include "storage/table/charset.hpp"
#include "storage/table/line_encoder.hpp"
#include "storage/table/serde/printing.hpp"
#include "storage/table/table_format.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::tables {
namespace {

struct Margins {
  explicit Margins(const FileLayout& layout) : header{count(layout, "header")}, footer{count(layout, "footer")} {}

  static size_t count(const FileLayout& layout, std::string_view which) {
    const std::string key = fmt::format("skip.{}.line.count", which);
    return parse_count(find_property(layout.properties, key).value_or("0"), "a count for " + key);
  }

  size_t header;
  size_t footer;
};

std::string_view without_last_lines(std::string_view text, size_t count) {
  for (; count > 0 && !text.empty(); --count) {
    text.remove_suffix(text.ends_with('\n'));
    text.remove_suffix(text.ends_with('\r'));
    text = text.substr(0, text.find_last_of("\r\n") + 1);
  }
  return text;
}

/// Where a file's rows start. Any of its chunks may ask, in any order.
uint64_t header_bytes(const LineChunk& chunk, size_t lines, const FileScan& request) {
  const auto skip_in = [](Chunk part, size_t& left) {
    std::string_view rest = part.text;
    for (; left > 0 && !rest.empty(); --left) {
      take_line(rest);
    }
    return part.offset + part.text.size() - rest.size();
  };
  if (chunk.starts_file) {
    size_t left = lines;
    if (const uint64_t end = skip_in({chunk.text, chunk.offset}, left); left == 0) {
      return end;
    }
  }
  const std::function<size_t(std::string_view)> by_lines;
  SequentialChunks chunks{open_decompressed(request.open(chunk.file_number), chunk.file.path), by_lines};
  ByteBuffer buffer;
  uint64_t end = 0;
  while (lines > 0 && !chunks.ended()) {
    end = skip_in(chunks.next(4096, buffer), lines);
  }
  return end;
}

struct TextScan {
  FileScan request;
  std::unique_ptr<SerDe> serde;
  Margins margins;
  std::optional<Transcoder> transcoder;
};

class TextParser final : public LineParser, Consumer {
 public:
  TextParser(std::shared_ptr<const TextScan> scan, Worker& worker)
      : scan_{std::move(scan)},
        worker_{worker},
        decoder_{scan_->serde->make_decoder(scan_->request.columns)},
        deliver_{scan_->request.deliver},
        transcoder_{scan_->transcoder} {}

  void parse(const LineChunk& chunk, Consumer& out) override {
    const std::string_view body = body_of(chunk);
    std::string_view text = body;
    if (transcoder_) {
      converted_.clear();
      transcoder_->convert(body, converted_);
      text = converted_.view();
    }
    if (text.empty()) {
      return;
    }
    const ConvertedLines lines{body, text, static_cast<size_t>(body.data() - chunk.text.data())};
    const auto place = [&](const char* at) {
      return at < text.begin() || at > text.end() ? chunk.file.path : chunk.place(at);
    };
    chunk_ = &chunk;
    unplaced_ = body;
    out_ = &out;
    decoder_->decode_lines(text, place, worker_, *this);
  }

 private:
  std::string_view body_of(const LineChunk& chunk) {
    const auto [header, footer] = scan_->margins;
    const std::string_view text = without_last_lines(chunk.text, chunk.ends_file ? footer : 0);
    if (header > 0 && measured_file_ != &chunk.file) {
      rows_start_ = header_bytes(chunk, header, scan_->request);
      measured_file_ = &chunk.file;
    }
    return text.substr(std::clamp(rows_start_, chunk.offset, chunk.offset + text.size()) - chunk.offset);
  }

  void push(const Batch& batch) override {
    deliver_(chunk_->file_number, scan_->request.with_offsets ? with_offsets(batch) : batch, worker_.scratch, *out_);
  }

  Batch with_offsets(const Batch& batch) {
    auto* offsets = worker_.scratch.allocate<uint64_t>(batch.rows);
    for (size_t row = 0; row < batch.rows; ++row) {
      offsets[row] = chunk_->offset + (scan_->serde->take_record(unplaced_).data() - chunk_->text.data());
    }
    const auto columns = worker_.scratch.allocate_span<Vector>(batch.columns.size() + 1);
    std::ranges::copy(batch.columns, columns.begin());
    columns.back() = {.type = Kind::int64, .size = batch.rows, .data = offsets};
    return {columns, batch.rows};
  }

  std::shared_ptr<const TextScan> scan_;
  Worker& worker_;
  std::unique_ptr<RowDecoder> decoder_;
  decltype(FileScan::deliver) deliver_;
  std::optional<Transcoder> transcoder_;
  ByteBuffer converted_;

  const InputFile* measured_file_ = nullptr;
  uint64_t rows_start_ = 0;

  const LineChunk* chunk_ = nullptr;
  /// The chunk's records whose offsets have not been given yet.
  std::string_view unplaced_;
  Consumer* out_ = nullptr;
};

void require_plain_lines(const FileLayout& layout, const Settings& settings) {
  constexpr std::string_view key = "textinputformat.record.delimiter";
  for (const auto& delimiter : {find_property(layout.properties, key), settings.text(key)}) {
    if (delimiter && !delimiter->empty() && delimiter != "\n" && delimiter != "\r\n") {
      fail("{} is {}, but the records of a text table can end only in line breaks", key, quote(*delimiter));
    }
  }
}

std::unique_ptr<Source> scan_text(const FileLayout& layout, FileScan request, const Environment& environment) {
  require_plain_lines(layout, environment.settings);
  std::vector<InputFile> files = std::move(request.files);
  const auto scan =
      std::make_shared<TextScan>(std::move(request), make_serde(layout, environment.settings), Margins{layout});
  if (const auto charset = foreign_charset(layout)) {
    scan->transcoder.emplace(*charset, Transcoder::Way::to_utf8);
  }
  LineFormat format{.make_parser = [scan](Worker& worker) { return std::make_unique<TextParser>(scan, worker); },
                    .skips = scan->request.skips,
                    .open = scan->request.open};
  if (auto find_records = scan->serde->record_finder(); find_records || scan->margins.footer > 0) {
    // The last lines seen are held back, so that a file's last chunk has all of its footer.
    format.whole_records = [find_records, footer = scan->margins.footer](std::string_view text) {
      const std::string_view lines = without_last_lines(text.substr(0, whole_lines(text)), footer);
      return find_records ? find_records(lines) : lines.size();
    };
  }
  return scan_lines(std::move(files), scan->request.ordered, std::move(format));
}

/// Puts another encoder's records into a character set.
class TranscodingEncoder {
 public:
  TranscodingEncoder(RecordEncoder inner, const FileLayout& layout, const std::string& charset, Unfit unfit)
      : inner_{std::move(inner)},
        columns_{layout.columns},
        charset_{charset},
        transcoder_{charset, Transcoder::Way::from_utf8},
        objector_{unfit} {}

  Records operator()(const Batch& rows, Arena& arena) {
    const Records plain = inner_(rows, arena);
    const auto records = arena.allocate_span<std::string_view>(plain.size());
    auto* ends = arena.allocate<size_t>(plain.size());
    bytes_.clear();
    for (size_t row = 0; row < plain.size(); ++row) {
      if (!transcoder_.convert(plain[row], bytes_)) {
        blame_column(rows, row, arena);
      }
      ends[row] = bytes_.size();
    }
    const char* start = arena.copy(bytes_.view()).data();
    for (size_t row = 0; row < plain.size(); ++row) {
      records[row] = {start + (row == 0 ? 0 : ends[row - 1]), start + ends[row]};
    }
    return records;
  }

 private:
  void blame_column(const Batch& rows, size_t row, Arena& arena) {
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::string_view text = hive::to_console_text(slice(rows[i], row, 1, arena), arena).text(0);
      if (ByteBuffer ignored; !transcoder_.convert(text, ignored)) {
        objector_.object(columns_[i].name, text, fmt::format("a character that {} lacks", charset_),
                         "set serialization.encoding to UTF-8");
      }
    }
  }

  RecordEncoder inner_;
  std::vector<Field> columns_;
  std::string charset_;
  Transcoder transcoder_;
  Objector objector_;
  ByteBuffer bytes_;
};

}  // namespace

RecordEncoder line_encoder(const FileLayout& layout, Unfit unfit, const Settings& settings) {
  RecordEncoder encoder = make_serde(layout, settings)->make_encoder(unfit);
  const std::optional<std::string> charset = foreign_charset(layout);
  return charset ? TranscodingEncoder{std::move(encoder), layout, *charset, unfit} : encoder;
}

namespace {

/// The columns' names, and then empty lines.
std::string header_text(FileLayout layout, size_t lines, const Settings& settings) {
  Arena arena;
  std::vector<Vector> names;
  for (Field& column : layout.columns) {
    column.type = Kind::string;
    auto* name = arena.allocate<std::string_view>(1);
    *name = arena.copy(column.name);
    names.push_back({.type = Kind::string, .size = 1, .data = name});
  }
  std::string_view first = line_encoder(layout, Unfit::write, settings)({names, 1}, arena)[0];
  return std::string{take_line(first)}.append(lines, '\n');
}

/// Blocks for a file's two ends.
struct Ends {
  std::string header;
  std::string footer;
  /// The whole of a file that has no rows.
  std::string blank;
};

class TextAssembler final : public FileAssembler {
 public:
  explicit TextAssembler(std::shared_ptr<const Ends> ends) : ends_{std::move(ends)} {}

  void add(std::string_view block, WritableFile& file) override {
    if (!std::exchange(started_, true)) {
      file.append(ends_->header);
    }
    file.append(block);
  }
  void finish(WritableFile& file) override { file.append(started_ ? ends_->footer : ends_->blank); }

 private:
  std::shared_ptr<const Ends> ends_;
  bool started_ = false;
};

FileEncoding encode_text(const FileLayout& layout, Unfit unfit, const Environment& environment) {
  const Settings& settings = environment.settings;
  FileEncoding encoding{.encoder = line_encoder(layout, unfit, settings)};
  const auto [header, footer] = Margins{layout};
  const auto ends =
      std::make_shared<Ends>(header > 0 ? header_text(layout, header, settings) : "", std::string(footer, '\n'));
  ends->blank = ends->header + ends->footer;

  encoding.extension = settings.text("hive.output.file.extension").value_or("");
  if (encoding.extension.contains('/')) {
    fail("hive.output.file.extension cannot hold a '/'");
  }
  if (settings.flag("hive.exec.compress.output", false)) {
    const Codec& codec = configured_codec(settings);
    // Readers know a codec by the end of the name.
    encoding.extension += encoding.extension.ends_with(codec.extension) ? "" : codec.extension;
    encoding.make_packer = [&codec]() -> BlockPacker {
      return std::bind_front(&Compressor::compress, std::shared_ptr{codec.make_compressor()});
    };
    for (std::string* end : {&ends->header, &ends->footer, &ends->blank}) {
      // Even an empty file needs one member to be valid.
      if (!end->empty() || end == &ends->blank) {
        ByteBuffer member;
        codec.make_compressor()->compress(*end, member);
        *end = member.view();
      }
    }
  }
  encoding.make_assembler = [ends] { return std::make_unique<TextAssembler>(ends); };
  return encoding;
}

}  // namespace

TableFormat text_format() {
  return {.input_classes = {text_input_format},
          .output_classes = {text_output_format, "org.apache.hadoop.hive.ql.io.IgnoreKeyTextOutputFormat",
                             "org.apache.hadoop.mapred.TextOutputFormat"},
          .scan = scan_text,
          .encoding = encode_text};
}

}  // namespace trotter::tables
