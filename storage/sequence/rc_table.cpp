// Tables that are STORED AS RCFILE. A row group has a key and then each column's cells, all compressed apart. The key
// has the number of rows and, for each column, its stored and plain sizes and the size of each cell. There, a negative
// number stands for more cells of the last size: as many as its complement.

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/text/utf8.hpp"
#include "storage/sequence/container.hpp"
#include "storage/sequence/formats.hpp"
#include "storage/sequence/lazy_binary.hpp"
#include "storage/table/charset.hpp"
#include "storage/table/serde/printing.hpp"

namespace trotter::tables {
namespace {

using namespace sequence;

constexpr std::string_view text_serde = "org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe";
constexpr std::string_view binary_serde = "org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe";

/// Throws Error if an RCFile cannot have this layout.
bool has_text_cells(const FileLayout& layout) {
  if (layout.serde != text_serde && layout.serde != binary_serde) {
    fail("an RCFile needs the SerDe {} or {}, not {}", binary_serde, text_serde, layout.serde);
  }
  if (const auto charset = foreign_charset(layout)) {
    fail("serialization.encoding is {}, but an RCFile holds only UTF-8", quote(*charset));
  }
  return layout.serde == text_serde;
}

JavaClock clock_for(const FileLayout& layout, const Settings& settings) {
  return JavaClock{holds_timestamps(layout.columns) ? default_zone(settings) : utc_zone};
}

/// Walks the cells of one column of a row group.
class CellReader {
 public:
  CellReader(std::string_view sizes, std::string_view cells) : sizes_{sizes}, cells_{cells} {}

  Vector take(size_t rows, Arena& arena) {
    auto* texts = arena.allocate<std::string_view>(rows);
    const char* start = cells_.rest().data();
    // The copies stay in registers.
    auto [sizes, cells, size, repeats] = std::tuple{sizes_, cells_, size_, repeats_};
    for (size_t row = 0; row < rows; ++row, --repeats) {
      while (repeats == 0) {
        const int64_t number = sizes.take_vint();
        repeats = number < 0 ? ~number : 1;
        size = number < 0 ? size : number;
      }
      texts[row] = cells.take(size);
    }
    std::tie(sizes_, cells_, size_, repeats_) = std::tuple{sizes, cells, size, repeats};
    return {.type = Kind::bytes, .size = rows, .data = texts, .ascii = utf8::is_ascii({start, cells.rest().data()})};
  }

  void expect_end() const {
    if (repeats_ > 0 || !sizes_.empty() || !cells_.empty()) {
      reject("a column has more values than its row group has rows");
    }
  }

 private:
  Cursor sizes_;
  Cursor cells_;
  int64_t size_ = -1;
  int64_t repeats_ = 0;
};

/// How many cells have their sizes in these bytes. It wraps for absurd ones.
uint64_t count_cells(Cursor sizes) {
  uint64_t count = 0;
  while (!sizes.empty()) {
    const int64_t number = sizes.take_vint();
    count += number < 0 ? ~number : 1;
  }
  return count;
}

struct RcScan {
  FileScan request;
  std::vector<Field> columns;
  CellCodec decode;
  /// For the decoder of text.
  std::optional<LazySyntax> syntax;
  std::optional<LeafReader> leaves;
};

class GroupParser final : public ContainerParser {
 public:
  GroupParser(std::shared_ptr<const RcScan> scan, Worker& worker)
      : ContainerParser{Container::rc_file},
        scan_{std::move(scan)},
        request_{scan_->request},
        worker_{worker},
        decode_{scan_->decode},
        deliver_{request_.deliver},
        key_{worker.execution.memory},
        plain_(request_.columns.size(), key_) {}

  void parse(Section& section, Consumer& out) override {
    while (!section.bytes.empty()) {
      start_frame(section);
      const auto size = section.bytes.take_fixed<uint32_t>();
      const auto key_size = section.bytes.take_fixed<uint32_t>();
      const std::string_view key = section.bytes.take(section.bytes.take_fixed<uint32_t>());
      const std::string_view values = section.bytes.take(size - key_size);
      if (!request_.skips || !request_.skips(section.file, section.frame_offset, section.frame_offset + 1)) {
        const size_t rows = read_key(Cursor{expand({key, key_size}, header(), key_)}, Cursor{values}, header());
        push_group(rows, section, out);
      }
    }
  }

 private:
  struct Part {
    std::string_view stored;
    size_t plain_size;
  };
  struct Column {
    Part cells;
    std::string_view sizes;
  };

  static std::string_view expand(Part part, const Header& header, ByteBuffer& buffer) {
    const std::string_view plain = header.codec ? decompress(*header.codec, part.stored, buffer) : part.stored;
    if (plain.size() != part.plain_size) {
      reject("part of a row group is not of the size that it records");
    }
    return plain;
  }

  /// Gives the number of rows.
  size_t read_key(Cursor key, Cursor values, const Header& header) {
    const auto rows = static_cast<uint64_t>(key.take_vint());
    columns_.clear();
    while (columns_.size() < header.columns) {
      const std::string_view stored = values.take(key.take_vint());
      const auto plain_size = static_cast<size_t>(key.take_vint());
      columns_.push_back({{stored, plain_size}, key.take_text()});
    }
    key.expect_end();
    values.expect_end();
    if (rows > INT32_MAX || count_cells(Cursor{columns_[0].sizes}) != rows) {
      reject("a row group does not have the number of rows that it records");
    }
    return rows;
  }

  void push_group(size_t rows, const Section& section, Consumer& out) {
    const std::vector<size_t>& wanted = request_.columns;
    readers_.assign(wanted.size(), std::nullopt);
    for (size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] < columns_.size()) {
        readers_[i].emplace(columns_[wanted[i]].sizes, expand(columns_[wanted[i]].cells, header(), plain_[i]));
      }
    }
    Arena& arena = worker_.scratch;
    while (rows > 0) {
      const Arena::Scope scope{arena};
      const size_t count = std::min(rows, worker_.execution.batch_rows);
      const auto vectors = arena.allocate_span<Vector>(wanted.size());
      for (size_t i = 0; i < wanted.size(); ++i) {
        std::optional<CellReader>& reader = readers_[i];
        vectors[i] = reader ? decode_(reader->take(count, arena), wanted[i], arena)
                            : null_vector(scan_->columns[wanted[i]].type, count, arena);
      }
      Batch batch{vectors, count};
      if (request_.with_offsets) {
        batch = with_frame_offset(batch, section, arena);
      }
      deliver_(section.file, batch, arena, out);
      rows -= count;
    }
    for (const std::optional<CellReader>& reader : readers_) {
      if (reader) {
        reader->expect_end();
      }
    }
  }

  std::shared_ptr<const RcScan> scan_;
  const FileScan& request_;
  Worker& worker_;
  CellCodec decode_;
  decltype(FileScan::deliver) deliver_;
  ByteBuffer key_;
  /// All that the row group has.
  std::vector<Column> columns_;
  /// These two have one for each column that is wanted.
  std::vector<ByteBuffer> plain_;
  std::vector<std::optional<CellReader>> readers_;
};

std::unique_ptr<Source> scan_rc(const FileLayout& layout, FileScan request, const Environment& environment) {
  std::vector<InputFile> files = std::move(request.files);
  const auto scan = std::make_shared<RcScan>(std::move(request), layout.columns);
  scan->decode = has_text_cells(layout) ? make_lazy_cell_decoder(scan->syntax.emplace(lazy_syntax(layout)),
                                                                 scan->leaves.emplace(layout, environment.settings))
                                        : make_binary_decoder(layout.columns, clock_for(layout, environment.settings));
  return scan_sections(std::move(files), scan->request.open,
                       [scan](Worker& worker) { return std::make_unique<GroupParser>(scan, worker); });
}

/// Rows may yet be dealt to different files, so each is first a record of its cells, each of which follows its size.
Records join_cells(std::span<const Vector> columns, size_t rows, Arena& arena) {
  size_t bytes = rows * columns.size() * sizeof(uint32_t);
  for (const Vector& cells : columns) {
    for (const std::string_view cell : records_of(cells)) {
      bytes += cell.size();
    }
  }
  const auto records = arena.allocate_span<std::string_view>(rows);
  // `copy_padded` writes past its end.
  char* to = arena.allocate(checked_size(bytes) + 32UZ);
  for (size_t row = 0; row < rows; ++row) {
    char* const start = to;
    for (const Vector& cells : columns) {
      const std::string_view cell = cells.text(row);
      to = copy_padded(store(to, static_cast<uint32_t>(cell.size())), cell);
    }
    records[row] = {start, to};
  }
  return records;
}

/// Makes a row group of such records.
class GroupPacker {
 public:
  GroupPacker(size_t columns, const Codec* codec)
      : width_{columns}, compressor_{codec ? codec->make_compressor() : nullptr} {}

  void operator()(std::string_view records, ByteBuffer& out) {
    // Only a padded copy can be read past its end.
    records_.clear();
    records_.append(records);
    rows_.clear();
    for (const char* at = records_.data(); at != records_.view().end();) {
      rows_.push_back(at);
      for (size_t column = 0; column < width_; ++column) {
        at += sizeof(uint32_t) + load<uint32_t>(at);
      }
    }
    key_.clear();
    values_.clear();
    append_vint(std::ssize(rows_), key_);
    for (size_t column = 0; column < width_; ++column) {
      add_column();
    }
    append_size(key_.size() + values_.size(), out);
    append_size(key_.size(), out);
    cells_.clear();
    append_part(key_.view(), cells_);
    append_size(cells_.size(), out);
    out.append(cells_.view());
    out.append(values_.view());
  }

 private:
  /// Takes the next cell of every row.
  void add_column() {
    cells_.clear();
    sizes_.clear();
    char* to = cells_.reserve(records_.size());
    char* sizes = sizes_.reserve((rows_.size() + 1) * longest_vint);
    int64_t last_size = -1;
    int64_t repeats = 0;
    const auto end_run = [&] { return repeats > 0 ? put_vint(sizes, ~std::exchange(repeats, 0)) : sizes; };
    for (const char*& row : rows_) {
      const std::string_view cell{row + sizeof(uint32_t), load<uint32_t>(row)};
      row = cell.end();
      to = copy_padded(to, cell);
      if (std::ssize(cell) == last_size) {
        ++repeats;
      } else {
        last_size = std::ssize(cell);
        sizes = put_vint(end_run(), last_size);
      }
    }
    cells_.commit(to);
    sizes_.commit(end_run());
    const size_t start = values_.size();
    append_part(cells_.view(), values_);
    append_vint(checked_size(values_.size() - start), key_);
    append_vint(checked_size(cells_.size()), key_);
    append_text(sizes_.view(), key_);
  }

  void append_part(std::string_view bytes, ByteBuffer& out) const {
    compressor_ ? compressor_->compress(bytes, out) : out.append(bytes);
  }

  size_t width_;
  std::shared_ptr<Compressor> compressor_;
  ByteBuffer records_;
  std::vector<const char*> rows_;
  ByteBuffer cells_;
  ByteBuffer sizes_;
  ByteBuffer key_;
  ByteBuffer values_;
};

FileEncoding encode_rc(const FileLayout& layout, Unfit unfit, const Environment& environment) {
  const CellCodec encode = has_text_cells(layout)
                               ? make_lazy_cell_encoder(lazy_syntax(layout), unfit)
                               : make_binary_encoder(layout.columns, clock_for(layout, environment.settings), unfit);
  const Header header{
      .container = Container::rc_file, .codec = table_codec(environment.settings), .columns = layout.columns.size()};
  if (header.codec && header.codec->name == "bzip2") {
    throw Error{{.message = "trotter does not write an RCFile with bzip2, since Hive takes such a file to have no rows",
                 .hint = "set mapreduce.output.fileoutputformat.compress.codec to another codec"}};
  }
  return {.encoder =
              [encode](const Batch& rows, Arena& arena) {
                const auto cells = arena.allocate_span<Vector>(rows.columns.size());
                for (size_t position = 0; position < cells.size(); ++position) {
                  cells[position] = encode(rows[position], position, arena);
                }
                return join_cells(cells, rows.rows, arena);
              },
          .make_packer = [header] { return GroupPacker{header.columns, header.codec}; },
          .make_assembler = assemblers(header)};
}

}  // namespace

TableFormat rc_format() {
  return {.input_classes = {"org.apache.hadoop.hive.ql.io.RCFileInputFormat"},
          .output_classes = {"org.apache.hadoop.hive.ql.io.RCFileOutputFormat"},
          .scan = scan_rc,
          .encoding = encode_rc};
}

}  // namespace trotter::tables
