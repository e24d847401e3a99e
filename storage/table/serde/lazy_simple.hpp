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
  Warning unreadable;
};

/// The syntax and the reader must outlive the decoder.
std::unique_ptr<RowDecoder> make_lazy_decoder(const LazySyntax& syntax, const LeafReader& leaves,
                                              std::vector<size_t> columns);
RecordEncoder make_lazy_encoder(const LazySyntax& syntax, Unfit unfit);

}  // namespace trotter::tables
