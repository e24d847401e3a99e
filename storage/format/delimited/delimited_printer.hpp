#pragma once

#include <string_view>

#include "runtime/memory/byte_buffer.hpp"
#include "runtime/vector/vector.hpp"

namespace trotter {

struct RowSyntax {
  char delimiter = '\t';
  /// What goes before and after each row's fields: at most eight bytes each.
  std::string_view opening;
  std::string_view closing = "\n";
};

/// Rows as DUMP prints them.
constexpr RowSyntax tuple_syntax{.delimiter = ',', .opening = "(", .closing = ")\n"};

/// Appends each row as Pig's text. Without a schema, the only column is the whole row, as an open tuple.
void print_delimited(const Batch& batch, bool has_schema, const RowSyntax& syntax, ByteBuffer& out, Arena& scratch);

}  // namespace trotter
