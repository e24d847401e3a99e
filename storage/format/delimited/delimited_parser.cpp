#include "storage/format/delimited/delimited_parser.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text/utf8.hpp"
#include "storage/format/delimited/separators.hpp"

namespace trotter {
namespace {

bool ends_line(char byte) {
  return byte == '\n' || byte == '\r';
}

/// Where the fields of a chunk lie. Fields are numbered through the whole chunk.
class FieldIndex {
 public:
  FieldIndex(std::string_view text, std::optional<char> delimiter, Arena& arena)
      : text_{text}, empty_is_null_{delimiter.has_value()} {
    auto* bounds = arena.allocate<uint32_t>(text.size() + 66);
    bounds[0] = ~0U;
    Separators found = find_separators(text, delimiter.value_or('\n'), bounds + 1);
    bounds[found.count + 1] = text.size();
    arena.trim(reinterpret_cast<char*>(bounds + found.count + 2));
    bounds_ = bounds;
    ascii_ = found.ascii;
    lines_ = arena.allocate_span<Range>(found.line_ends + 1);
    if (!find_regular_lines(found)) {
      find_lines(found);
    }
  }

  /// Each line's fields.
  [[nodiscard]] std::span<const Range> lines() const { return lines_; }

  [[nodiscard]] Vector column(std::span<const Range> lines, size_t position, Arena& arena) const {
    auto* texts = arena.allocate<std::string_view>(lines.size());
    auto* nulls = arena.allocate<uint8_t>(lines.size());
    const FieldIndex index = *this;
    for (size_t row = 0; row < lines.size(); ++row) {
      const Range line = lines[row];
      const std::string_view text = position < line.size ? index.field(line.start + position) : std::string_view{};
      texts[row] = text;
      nulls[row] = text.empty();
    }
    return field_vector(texts, empty_is_null_ || position > 0 ? nulls : nullptr, lines.size());
  }

  [[nodiscard]] Vector whole_rows(std::span<const Range> lines, Type type, std::optional<std::string_view> tag,
                                  Arena& arena) const {
    const size_t most = lines.back().end() - lines.front().start + lines.size();
    auto* texts = arena.allocate<std::string_view>(most);
    auto* nulls = arena.allocate<uint8_t>(most);
    const auto ranges = arena.allocate_span<Range>(lines.size());
    uint32_t count = 0;
    const auto add = [&](std::string_view text) {
      texts[count] = text;
      nulls[count++] = text.empty();
    };
    for (size_t row = 0; row < lines.size(); ++row) {
      ranges[row] = {count, lines[row].size + tag.has_value()};
      if (tag) {
        add(*tag);
      }
      for (size_t number = lines[row].start, end = lines[row].end(); number < end; ++number) {
        add(field(number));
      }
    }
    Vector fields = field_vector(texts, empty_is_null_ ? nulls : nullptr, count);
    fields.ascii &= utf8::is_ascii(tag.value_or(""));
    return ranged_vector(type, ranges, nullptr, fields, arena);
  }

 private:
  [[nodiscard]] std::string_view field(size_t number) const {
    const uint32_t start = bounds_[number] + 1;
    return {text_.data() + start, bounds_[number + 1] - start};
  }
  [[nodiscard]] char byte_after(size_t number) const { return text_[bounds_[number + 1]]; }

  [[nodiscard]] Vector field_vector(const std::string_view* texts, const uint8_t* nulls, size_t size) const {
    return {.type = Kind::bytes,
            .size = size,
            .data = texts,
            .nulls = nulls && std::memchr(nulls, 1, size) ? nulls : nullptr,
            .ascii = ascii_};
  }

  /// Most often every line has the same number of fields, and then only the last separator of each need be looked at.
  bool find_regular_lines(const Separators& found) {
    if (text_.back() != '\n' || found.count % found.line_ends != 0) {
      return false;
    }
    const auto width = static_cast<uint32_t>(found.count / found.line_ends);
    bool regular = true;
    for (uint32_t line = 0; line < found.line_ends; ++line) {
      lines_[line] = {line * width, width};
      regular &= byte_after(line * width + width - 1) == '\n';
    }
    lines_ = regular ? lines_.first(found.line_ends) : lines_;
    return regular;
  }

  void find_lines(const Separators& found) {
    size_t count = 0;
    uint32_t start = 0;
    for (uint32_t number = 0; number < found.count; ++number) {
      if (ends_line(byte_after(number))) {
        lines_[count++] = {start, number + 1 - start};
        number += text_.substr(bounds_[number + 1]).starts_with("\r\n");
        start = number + 1;
      }
    }
    if (!ends_line(text_.back())) {
      lines_[count++] = {start, static_cast<uint32_t>(found.count + 1 - start)};
    }
    lines_ = lines_.first(count);
  }

  std::string_view text_;
  bool empty_is_null_;
  bool ascii_;
  /// Field `n` lies between the separators at `bounds_[n]` and `bounds_[n + 1]`.
  const uint32_t* bounds_;
  std::span<Range> lines_;
};

Vector repeat_text(std::string_view text, size_t rows, Arena& arena) {
  auto* texts = arena.allocate<std::string_view>(rows);
  std::fill_n(texts, rows, text);
  return {.type = Kind::bytes, .size = rows, .data = texts, .constant = true, .ascii = utf8::is_ascii(text)};
}

}  // namespace

DelimitedParser::DelimitedParser(std::optional<char> delimiter, std::vector<ScanField> fields, Worker& worker)
    : delimiter_{delimiter}, fields_{std::move(fields)}, worker_{worker} {}

void DelimitedParser::parse(std::string_view lines, Consumer& out, std::optional<std::string_view> tag) {
  if (lines.empty()) {
    return;
  }
  if (lines.size() >= 1UZ << 31) {
    fail("a line is longer than 2 GB");
  }
  Arena& arena = worker_.scratch;
  const Arena::Scope chunk_scope{arena};
  tag = tag.transform([&](std::string_view text) { return arena.copy(text); });
  const FieldIndex index{lines, delimiter_, arena};
  for (auto rest = index.lines(); !rest.empty();) {
    const Arena::Scope batch_scope{arena};
    const auto batch = rest.first(std::min(rest.size(), worker_.execution.batch_rows));
    rest = rest.subspan(batch.size());
    const auto columns = arena.allocate_span<Vector>(fields_.size());
    for (size_t i = 0; i < fields_.size(); ++i) {
      const auto [position, type] = fields_[i];
      columns[i] = position == ScanField::whole_row ? index.whole_rows(batch, type, tag, arena)
                   : tag && position == 0           ? repeat_text(*tag, batch.size(), arena)
                                                    : index.column(batch, position - tag.has_value(), arena);
    }
    out.push({columns, batch.size()});
  }
}

}  // namespace trotter
