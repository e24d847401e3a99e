#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/vector/builder.hpp"
#include "storage/format/delimited/field_index.hpp"
#include "storage/scan/line_source.hpp"

// The steps that parsers share on the way from a chunk to the columns that the scan asks for.

namespace trotter {

/// Drops each file's first line and, as piggybank does, the lines that repeat it. One thread uses it at a time.
class HeaderFilter {
 public:
  /// The lines of `index`, which is of `chunk`, that are not headers.
  std::span<Range> rows(const FieldIndex& index, const LineChunk& chunk);

 private:
  const InputFile* file_ = nullptr;
  std::optional<std::string> header_;
};

/// Whether `fields` need the one at a position, alone or in the whole row.
bool asks_for(std::span<const ScanField> fields, size_t position);

/// The columns for `fields`, of rows that have `width` fields. `column` gives one of those, in any type that casts to
/// the one asked for.
Batch pick_columns(std::span<const ScanField> fields, size_t rows, size_t width,
                   const std::function<Vector(size_t position)>& column, Arena& arena);

/// Gathers rows of any width, field by field, into the columns that a scan asks for. It lives in an arena.
class RowCollector {
 public:
  /// The fields are `bytes` or `dynamic`, as `type` says. `fields` must outlive this object.
  RowCollector(std::span<const ScanField> fields, Type type, size_t expected_rows, Arena& arena);

  /// Whether the next field of the row matters. If not, a null will do for it.
  [[nodiscard]] bool wants_next() const { return position_ < wanted_.size() ? wanted_[position_] : wants_all_; }
  /// The text is not copied, and must be padded.
  void add(std::optional<std::string_view> text) {
    text ? rows_.child().append(*text) : rows_.child().append_null();
    ++position_;
  }
  void end_row() {
    rows_.end_row();
    position_ = 0;
  }

  [[nodiscard]] size_t size() const { return rows_.size(); }
  [[nodiscard]] Batch finish() const;

 private:
  std::span<const ScanField> fields_;
  std::span<bool> wanted_;
  bool wants_all_ = false;
  VectorBuilder rows_;
  size_t position_ = 0;
};

/// A parser for formats in which a line makes at most one row.
class LineBatchParser : public LineParser {
 public:
  void parse(const LineChunk& chunk, Consumer& out) final;

 protected:
  LineBatchParser(std::vector<ScanField> fields, Worker& worker, bool has_header = false);

  /// The rows of `lines`, which are `bytes` that point into the chunk. There may be none.
  virtual Batch decode(const Vector& lines, const LineChunk& chunk, Arena& arena) = 0;

  const std::vector<ScanField> fields_;

 private:
  Worker& worker_;
  std::optional<HeaderFilter> header_;
};

/// A parser for formats whose records are not lines.
class RecordParser : public LineParser {
 public:
  void parse(const LineChunk& chunk, Consumer& out) final;

 protected:
  /// `type` is that of the fields.
  RecordParser(std::vector<ScanField> fields, Type type, Worker& worker);

  /// Takes something from the start of `rest`, which is part of the chunk, and adds at most one row.
  virtual void take_record(std::string_view& rest, const LineChunk& chunk, RowCollector& rows, Arena& arena) = 0;

 private:
  std::vector<ScanField> fields_;
  Type type_;
  Worker& worker_;
};

}  // namespace trotter
