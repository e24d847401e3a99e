#include "storage/format/rows/reading.hpp"

#include <algorithm>

#include "storage/scan/chunk_readers.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/cast.hpp"

namespace trotter {
namespace {

/// Nothing for a pipe, which cannot be read again.
std::optional<std::string> first_line(const LineChunk& chunk) {
  if (chunk.file.size == 0) {
    return std::nullopt;
  }
  std::string_view text = chunk.text;
  ByteBuffer buffer;
  if (!chunk.starts_file) {
    const std::function<size_t(std::string_view)> by_lines;
    text = SequentialChunks{open_decompressed(chunk.files, chunk.file.path), by_lines}.next(4096, buffer).text;
    text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }
  return std::string{take_line(text)};
}

}  // namespace

std::span<Range> HeaderFilter::rows(const FieldIndex& index, const LineChunk& chunk) {
  if (file_ != &chunk.file) {
    header_ = first_line(chunk);
    file_ = &chunk.file;
  }
  const std::span<Range> lines = index.lines().subspan(chunk.starts_file);
  const auto repeats = std::ranges::remove_if(lines, [&](Range line) { return index.text_of(line) == header_; });
  return lines.first(lines.size() - repeats.size());
}

bool asks_for(std::span<const ScanField> fields, size_t position) {
  return std::ranges::any_of(fields, [&](const ScanField& field) {
    return field.position == position || field.position == ScanField::whole_row;
  });
}

Batch pick_columns(std::span<const ScanField> fields, size_t rows, size_t width,
                   const std::function<Vector(size_t position)>& column, Arena& arena) {
  const auto whole_rows = [&] {
    const auto members = arena.allocate_span<Vector>(width);
    std::vector<Field> types;
    for (size_t position = 0; position < width; ++position) {
      members[position] = column(position);
      types.emplace_back("", members[position].type);
    }
    return tuple_vector(Type::tuple(std::move(types)), members, rows, arena);
  };
  const auto columns = arena.allocate_span<Vector>(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto [position, type] = fields[i];
    columns[i] = position == ScanField::whole_row ? cast_vector(whole_rows(), type, arena)
                 : position < width               ? cast_vector(column(position), type, arena)
                                                  : null_vector(type, rows, arena);
  }
  return {columns, rows};
}

RowCollector::RowCollector(std::span<const ScanField> fields, Type type, size_t expected_rows, Arena& arena)
    : fields_{fields}, rows_{Type::open_tuple(type), arena, expected_rows} {
  // A script may ask for `$1000000`, so there is no table for positions that far out.
  constexpr size_t most_listed = 1024;
  size_t width = 0;
  for (const ScanField& field : fields) {
    wants_all_ |= field.position >= most_listed;
    width = wants_all_ ? 0 : std::max(width, field.position + 1);
  }
  wanted_ = {arena.allocate_zeroed<bool>(width), width};
  for (const ScanField& field : fields) {
    if (!wants_all_) {
      wanted_[field.position] = true;
    }
  }
}

Batch RowCollector::finish() const {
  Arena& arena = rows_.arena();
  const Vector rows = rows_.finish();
  const auto columns = arena.allocate_span<Vector>(fields_.size());
  for (size_t i = 0; i < fields_.size(); ++i) {
    columns[i] = fields_[i].position == ScanField::whole_row ? rows : tuple_field(rows, fields_[i].position, arena);
  }
  return {columns, rows.size};
}

LineBatchParser::LineBatchParser(std::vector<ScanField> fields, Worker& worker, bool has_header)
    : fields_{std::move(fields)}, worker_{worker} {
  if (has_header) {
    header_.emplace();
  }
}

void LineBatchParser::parse(const LineChunk& chunk, Consumer& out) {
  Arena& arena = worker_.scratch;
  const Arena::Scope chunk_scope{arena};
  const FieldIndex index{chunk.text, std::nullopt, arena};
  for (std::span<const Range> rest = header_ ? header_->rows(index, chunk) : index.lines(); !rest.empty();) {
    const Arena::Scope batch_scope{arena};
    const auto lines = rest.first(std::min(rest.size(), worker_.execution.batch_rows));
    rest = rest.subspan(lines.size());
    if (const Batch batch = decode(index.column(lines, 0, arena), chunk, arena); batch.rows > 0) {
      out.push(batch);
    }
  }
}

RecordParser::RecordParser(std::vector<ScanField> fields, Type type, Worker& worker)
    : fields_{std::move(fields)}, type_{type}, worker_{worker} {}

void RecordParser::parse(const LineChunk& chunk, Consumer& out) {
  Arena& arena = worker_.scratch;
  const size_t batch_rows = worker_.execution.batch_rows;
  for (std::string_view rest = chunk.text; !rest.empty();) {
    const Arena::Scope scope{arena};
    RowCollector rows{fields_, type_, batch_rows, arena};
    while (!rest.empty() && rows.size() < batch_rows) {
      take_record(rest, chunk, rows, arena);
    }
    if (rows.size() > 0) {
      out.push(rows.finish());
    }
  }
}

}  // namespace trotter
