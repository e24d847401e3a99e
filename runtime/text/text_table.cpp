#include "runtime/text/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace trotter {
namespace {

using terminal::Style;

/// A column is left out sooner than cut to less than this.
constexpr size_t narrowest = 12;
/// A border and a blank on each side of the text.
constexpr size_t margin = 3;
constexpr std::string_view null_text = "NULL";

struct Cell {
  std::string_view text;
  std::optional<Style> style;
};

/// A column on the screen. One with no source stands for those that are left out.
struct Slot {
  std::optional<size_t> source;
  size_t width = 1;
};

Cell cell_of(const TextTable::Row& row, size_t column) {
  return column >= row.size() ? Cell{} : row[column] ? Cell{*row[column]} : Cell{null_text, Style::faint};
}

std::vector<Slot> natural_slots(const TextTable& table) {
  std::vector<Slot> slots;
  for (const TextTable::Column& column : table.columns) {
    Slot slot{slots.size()};
    const auto make_room = [&](std::string_view text) {
      slot.width = std::max(slot.width, terminal::width_of(terminal::escape_controls(text)));
    };
    make_room(column.name);
    make_room(column.type);
    for (const auto* rows : {&table.rows, &table.last_rows}) {
      for (const TextTable::Row& row : *rows) {
        make_room(cell_of(row, slots.size()).text);
      }
    }
    slots.push_back(slot);
  }
  return slots;
}

std::vector<Slot> fit(const TextTable& table, size_t room) {
  std::vector<Slot> slots = natural_slots(table);
  // Part of a number would mislead.
  const auto cut_width = [&](const Slot& slot, size_t limit) {
    return slot.source && table.columns[*slot.source].aligns_right ? slot.width : std::min(slot.width, limit);
  };
  const auto fits = [&](size_t limit) {
    size_t width = 1;
    for (const Slot& slot : slots) {
      width += cut_width(slot, limit) + margin;
    }
    return width <= room;
  };
  if (fits(~0UZ)) {
    return slots;
  }
  while (!fits(narrowest) && slots.size() > 2) {
    std::erase_if(slots, [](const Slot& slot) { return !slot.source; });
    slots[slots.size() / 2] = {};
  }
  size_t limit = room;
  while (limit > 1 && !fits(limit)) {
    --limit;
  }
  for (Slot& slot : slots) {
    slot.width = cut_width(slot, limit);
  }
  return slots;
}

class Box {
 public:
  Box(const TextTable& table, const terminal::Screen& screen)
      : table_{table}, screen_{screen}, slots_{fit(table, screen.columns)} {}

  std::string draw() && {
    add_rule("┌", "┬", "┐");
    add_line([&](size_t column) { return Cell{table_.columns[column].name, Style::bold}; });
    if (std::ranges::any_of(table_.columns, [](const auto& column) { return !column.type.empty(); })) {
      add_line([&](size_t column) { return Cell{table_.columns[column].type, Style::faint}; });
    }
    if (!table_.rows.empty()) {
      add_rule("├", "┼", "┤");
    }
    add_rows(table_.rows);
    if (!table_.last_rows.empty()) {
      add_line([](size_t) { return Cell{"⋮", Style::faint}; });
    }
    add_rows(table_.last_rows);
    add_rule("└", "┴", "┘");
    add_footer();
    return std::move(text_);
  }

 private:
  void add_rule(std::string_view left, std::string_view between, std::string_view right) {
    std::string rule{left};
    for (const Slot& slot : slots_) {
      rule += fmt::format("{}{:─<{}}", &slot == slots_.data() ? "" : between, "", slot.width + 2);
    }
    text_ += screen_.paint(Style::faint, rule.append(right)) + '\n';
  }

  void add_line(const std::function<Cell(size_t)>& cell_at) {
    const std::string border = screen_.paint(Style::faint, "│");
    for (const Slot& slot : slots_) {
      const Cell cell = slot.source ? cell_at(*slot.source) : Cell{"…", Style::faint};
      const std::string plain = terminal::cut_to(terminal::escape_controls(cell.text), slot.width);
      const std::string shown = cell.style ? screen_.paint(*cell.style, plain) : plain;
      const std::string blanks(slot.width - terminal::width_of(plain), ' ');
      const bool to_right = slot.source && table_.columns[*slot.source].aligns_right;
      text_ += fmt::format("{} {} ", border, to_right ? blanks + shown : shown + blanks);
    }
    text_ += border + '\n';
  }

  void add_rows(const std::vector<TextTable::Row>& rows) {
    for (const TextTable::Row& row : rows) {
      add_line([&](size_t column) { return cell_of(row, column); });
    }
  }

  void add_footer() {
    std::string footer = terminal::escape_controls(table_.footer);
    const size_t shown = std::ranges::count_if(slots_, [](const Slot& slot) { return slot.source.has_value(); });
    if (shown < table_.columns.size()) {
      footer += fmt::format("{}{} columns ({} shown)", footer.empty() ? "" : ", ", table_.columns.size(), shown);
    }
    text_ += footer.empty() ? "" : screen_.paint(Style::faint, footer) + '\n';
  }

  const TextTable& table_;
  const terminal::Screen& screen_;
  std::vector<Slot> slots_;
  std::string text_;
};

}  // namespace

std::string render(const TextTable& table, const terminal::Screen& screen) {
  return Box{table, screen}.draw();
}

}  // namespace trotter
