#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/format/rows/parts.hpp"
#include "storage/table/serde/reading.hpp"

// LazySimpleSerDe, and MultiDelimitSerDe, which differs only in its first separator.

namespace trotter::tables {

struct LazySyntax {
  std::vector<Field> columns;
  /// One for each level of nesting, of which the row is the first and a map takes two. Only the first may be long.
  std::vector<std::string> separators;
  std::string null_text;
  std::optional<char> escape;
  bool last_takes_rest = false;
  /// Whether a line break would end a record. It would not where each has its length, as in a SequenceFile.
  bool in_lines = true;
};

/// Throws Error if a column nests too deeply.
LazySyntax lazy_syntax(const FileLayout& layout);

/// The syntax and the reader must outlive the decoder.
std::unique_ptr<RowDecoder> make_lazy_decoder(const LazySyntax& syntax, const LeafReader& leaves,
                                              std::vector<size_t> columns);
RecordEncoder make_lazy_encoder(const LazySyntax& syntax, Unfit unfit);

/// Turns a column's values into fields that are stored apart, which are `bytes` with no nulls, or back again. Each
/// thread calls its own copy.
using CellCodec = std::function<Vector(const Vector& from, size_t position, Arena& arena)>;
/// The syntax and the reader must outlive the decoder.
CellCodec make_lazy_cell_decoder(const LazySyntax& syntax, const LeafReader& leaves);
CellCodec make_lazy_cell_encoder(const LazySyntax& syntax, Unfit unfit);

}  // namespace trotter::tables
