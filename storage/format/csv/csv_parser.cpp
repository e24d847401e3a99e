// Fields end at the delimiters that follow an even number of quotes, so one SIMD pass finds them all. It also marks
// the few fields that need more than a quote taken off each end. Only the columns that are used are unquoted.

#include <bit>

#include "runtime/error.hpp"
#include "storage/format/csv/csv.hpp"
#include "storage/format/rows/reading.hpp"
#include "storage/fs/path_text.hpp"
#include "storage/scan/input_watch.hpp"

namespace trotter {
namespace {

size_t whole_records(std::string_view text) {
  // Past this size a quote was surely left open. The parser says where, before the rest of the file fills memory.
  constexpr size_t most_record_bytes = 256 << 20;
  // A final CR may be the first half of a CRLF.
  text.remove_suffix(text.ends_with('\r'));
  bool inside = count_quotes(text) % 2 == 1;
  for (size_t end = text.size(); end > 0; --end) {
    const char byte = text[end - 1];
    if (!inside && (byte == '\n' || byte == '\r')) {
      return end;
    }
    inside ^= byte == '"';
  }
  return text.size() > most_record_bytes ? text.size() : 0;
}

/// Whether a field is one quoted text, with its own quotes doubled.
bool is_well_quoted(std::string_view field) {
  field = strip_blanks(field);
  if (field.size() < 2 || field.front() != '"' || field.back() != '"') {
    return false;
  }
  field = field.substr(1, field.size() - 2);
  for (size_t at = field.find('"'); at != std::string_view::npos; at = field.find('"', at + 2)) {
    if (!field.substr(at).starts_with("\"\"")) {
      return false;
    }
  }
  return true;
}

/// Piggybank's reading of any field, well formed or not. Every line break becomes LF.
std::string_view unquote(std::string_view field, const CsvSyntax& syntax, Arena& arena) {
  enum class State : uint8_t { bare, open, closed };
  char* const start = arena.allocate(field.size());
  char* to = start;
  State state = State::bare;
  for (size_t at = 0; at < field.size(); ++at) {
    const char byte = field[at];
    if (byte == '\r') {
      *to++ = '\n';
      at += field.substr(at).starts_with("\r\n");
    } else if (byte != '"') {
      *to++ = byte;
    } else if (field.substr(at).starts_with("\"\"") &&
               (state != State::bare || (to != start && !syntax.as_csv_loader))) {
      *to++ = field[at++];
    } else {
      if (state == State::closed) {
        *to++ = byte;
      }
      state = state == State::open ? State::closed : State::open;
    }
  }
  return {start, to};
}

/// Takes the quotes off the fields of one chunk, on their way to `out`.
class Unquoter final : public Consumer {
 public:
  Unquoter(std::string_view text, const Quoting& quoting, const CsvSyntax& syntax, Arena& arena, Consumer& out)
      : text_{text}, quoting_{quoting}, syntax_{syntax}, arena_{arena}, out_{out} {}

  void push(const Batch& batch) override {
    const auto columns = arena_.allocate_span<Vector>(batch.columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      const Vector& column = batch[i];
      columns[i] = column.type.is_ranged() ? ranged_vector(column.type, {column.values<Range>(), column.size}, nullptr,
                                                           unquoted(column.elements()), arena_)
                                           : unquoted(column);
    }
    out_.push({columns, batch.rows});
  }

 private:
  [[nodiscard]] Vector unquoted(Vector column) const {
    const std::span fields{column.values<std::string_view>(), column.size};
    auto* values = arena_.allocate<std::string_view>(fields.size());
    const bool any_irregular = quoting_.any_irregular;
    for (size_t row = 0; row < fields.size(); ++row) {
      const std::string_view field = fields[row];
      if (field.data() == nullptr) [[unlikely]] {
        values[row] = field;
      } else if (any_irregular && is_irregular(field)) [[unlikely]] {
        values[row] = unquote(field, syntax_, arena_);
      } else {
        const size_t quoted = size_t{*field.data() == '"'} & size_t{!field.empty()};
        values[row] = {field.data() + quoted, field.size() - 2 * quoted};
      }
    }
    column.data = values;
    return column;
  }

  [[nodiscard]] bool is_irregular(std::string_view field) const {
    const auto* bits = reinterpret_cast<const char*>(quoting_.irregular);
    size_t start = field.data() - text_.data();
    size_t count = field.size() + 1;
    for (; count > 56; start += 56, count -= 56) {
      if (load<uint64_t>(bits + start / 8) >> start % 8 << 8 != 0) {
        return true;
      }
    }
    return load<uint64_t>(bits + start / 8) >> start % 8 << (64 - count) != 0;
  }

  std::string_view text_;
  const Quoting& quoting_;
  const CsvSyntax& syntax_;
  Arena& arena_;
  Consumer& out_;
};

class CsvParser final : public LineParser {
 public:
  CsvParser(std::vector<ScanField> fields, Worker& worker, CsvSyntax syntax)
      : fields_{std::move(fields)}, worker_{worker}, syntax_{std::move(syntax)} {}

  void parse(const LineChunk& chunk, Consumer& out) override {
    note_separator({&syntax_.delimiter, 1}, chunk.text);
    Arena& arena = worker_.scratch;
    const Arena::Scope scope{arena};
    Quoting quoting{.spans_lines = syntax_.multiline,
                    .irregular = arena.allocate<uint64_t>(chunk.text.size() / 64 + 2)};
    const auto find = [&](uint32_t* offsets) {
      return find_separators(chunk.text, syntax_.delimiter, offsets, quoting);
    };
    const FieldIndex index{chunk.text, find, FieldIndex::Empty::text, arena};
    if (quoting.any_open_line || quoting.ends_open) {
      check_open_lines(index, quoting, chunk);
    }
    const std::span<Range> lines = syntax_.skips_header ? header_.rows(index, chunk) : index.lines();
    if (syntax_.as_csv_loader) {
      for (Range& line : lines) {
        line.size -= index.field(line.end() - 1).empty();
      }
    }
    Unquoter unquoter{chunk.text, quoting, syntax_, arena, out};
    index.push(lines, fields_, std::nullopt, worker_, quoting.any_quote ? unquoter : out);
  }

 private:
  /// A stray quote would join rows up to the next one, so a field may span lines only if it is quoted properly.
  void check_open_lines(const FieldIndex& index, const Quoting& quoting, const LineChunk& chunk) const {
    const std::string_view text = chunk.text;
    size_t checked = 0;
    for (size_t word = 0; word <= text.size() / 64; ++word) {
      for (uint64_t bits = quoting.irregular[word]; bits != 0; bits &= bits - 1) {
        const size_t at = word * 64 + std::countr_zero(bits);
        if (at < checked || (at < text.size() && text[at] != '\n' && text[at] != '\r')) {
          continue;
        }
        if (!syntax_.multiline) {
          syntax_.broken_line.once([&] {
            return fmt::format(
                "{}: a quote is not closed, so its field ends with the line. If values hold line breaks, "
                "use CSVExcelStorage with 'YES_MULTILINE'",
                chunk.place(text.data() + at));
          });
          return;
        }
        const std::string_view field = index.field_at(at);
        if (!is_well_quoted(field)) {
          throw Error{{.message = fmt::format("{}: a quote is not closed, in the field that starts {}",
                                              chunk.place(field.data()), quote(field.substr(0, 40))),
                       .hint = "put the value in quotes and double its own, or load with 'NO_MULTILINE'"}};
        }
        checked = field.data() + field.size() - text.data();
      }
    }
  }

  std::vector<ScanField> fields_;
  Worker& worker_;
  CsvSyntax syntax_;
  HeaderFilter header_;
};

}  // namespace

std::unique_ptr<Loader> make_csv_loader(const CsvSyntax& syntax) {
  return make_file_loader(
      {.make_parser = parsers<CsvParser>(syntax), .whole_records = syntax.multiline ? whole_records : nullptr});
}

}  // namespace trotter
