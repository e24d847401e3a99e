#pragma once

#include <cstdint>

#include "storage/format/rows/parts.hpp"

namespace trotter {

FormatEntry csv_excel_storage_format();
FormatEntry csv_loader_format();

struct CsvSyntax {
  /// What lines end in, and what the line breaks within values become.
  enum class LineEnds : uint8_t { unchanged, lf, crlf };

  char delimiter = ',';
  /// Whether quotes keep a line break in its value.
  bool multiline = false;
  LineEnds line_ends = LineEnds::unchanged;
  bool skips_header = false;
  bool writes_header = false;
  /// CSVLoader has no empty field at the end of a line, and drops doubled quotes that are outside quotes.
  bool as_csv_loader = false;
  /// For a line break that needed `multiline`.
  Warning broken_line;
};

std::unique_ptr<Loader> make_csv_loader(const CsvSyntax& syntax);
FolderFormat describe_csv_files(const CsvSyntax& syntax, const StoreRequest& request);

}  // namespace trotter
