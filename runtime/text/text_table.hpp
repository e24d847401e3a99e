#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "runtime/terminal.hpp"

namespace trotter {

/// Rows to be shown in a box, with their columns aligned. Any text may hold any bytes.
struct TextTable {
  struct Column {
    std::string name;
    /// Shown under the name, if any column has one.
    std::string type;
    bool aligns_right = false;
  };
  /// A cell that has no text is a null. A short row ends in blanks.
  using Row = std::vector<std::optional<std::string>>;

  std::vector<Column> columns;
  std::vector<Row> rows;
  /// If any, they follow a mark for the rows that are left out.
  std::vector<Row> last_rows;
  /// A line under the box, such as a count of rows.
  std::string footer;
};

/// Whole lines, with control characters escaped, for `write_styled`. To fit the screen's width, the widest columns are
/// cut, and then those in the middle are left out, which the footer says.
std::string render(const TextTable& table, const terminal::Screen& screen = {});

}  // namespace trotter
