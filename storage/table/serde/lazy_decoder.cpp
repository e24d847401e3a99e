// Text is cut a level at a time for a whole batch, so that each leaf is parsed as one vector.

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/memory/bytes.hpp"
#include "runtime/text/search.hpp"
#include "runtime/vector/builder.hpp"
#include "storage/scan/input_watch.hpp"
#include "storage/table/serde/lazy_simple.hpp"
#include "storage/table/serde/printing.hpp"

namespace trotter::tables {
namespace {

/// `fields`, null where they hold `marker`, which must be padded.
Vector find_nulls(const Vector& fields, std::string_view marker, Arena& arena) {
  const Records texts = records_of(fields);
  auto* nulls = arena.allocate<uint8_t>(texts.size());
  uint8_t any = 0;
  if (marker.size() <= sizeof(uint64_t)) {
    const uint64_t mask = marker.size() == sizeof(uint64_t) ? ~0ULL : (1ULL << 8 * marker.size()) - 1;
    const auto word = load<uint64_t>(marker.data());
    for (size_t row = 0; row < texts.size(); ++row) {
      const std::string_view text = texts[row];
      const uint64_t head = load<uint64_t>(text.data() ? text.data() : marker.data());
      any |= nulls[row] = (((head ^ word) & mask) | (text.size() ^ marker.size())) == 0;
    }
  } else {
    for (size_t row = 0; row < texts.size(); ++row) {
      any |= nulls[row] = texts[row] == marker;
    }
  }
  return any ? with_nulls(fields, nulls, arena) : fields;
}

std::string_view unescape(std::string_view text, char escape, Arena& arena) {
  if (!text.contains(escape)) {
    return text;
  }
  char* const start = arena.allocate(text.size());
  char* to = start;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool escaped = text[at] == escape && at + 1 < text.size();
    const char byte = text[at += escaped];
    *to++ = escaped && byte == 'n' ? '\n' : escaped && byte == 'r' ? '\r' : byte;
  }
  return {start, to};
}

class LazyDecoder final : public RowDecoder {
 public:
  LazyDecoder(const LazySyntax& syntax, const LeafReader& leaves, std::vector<size_t> columns)
      : syntax_{syntax}, leaves_{leaves}, columns_{std::move(columns)} {
    null_text_.reserve(0);
    null_text_.append(syntax.null_text);
  }

  Batch decode(const Vector& records, const Placer& /*place*/, Arena& arena) override {
    const size_t width = width_of(columns_);
    const FieldGrid fields =
        cut_fields(records, 0, width, syntax_.last_takes_rest && width == syntax_.columns.size(), arena);
    const auto column = [&](size_t position) { return read_cells(fields.column(position), position, arena); };
    return gather_columns(columns_, records.size, column, arena);
  }

  void decode_lines(std::string_view lines, const Placer& place, Worker& worker, Consumer& out) override {
    if (syntax_.columns.size() > 1) {
      note_separator(syntax_.separators[0], lines);
    }
    if (syntax_.separators[0].size() > 1 || syntax_.last_takes_rest || escapes_a_delimiter(lines)) {
      RowDecoder::decode_lines(lines, place, worker, out);
      return;
    }
    Arena& arena = worker.scratch;
    const Arena::Scope scope{arena};
    const std::string_view marker = null_text_.view();
    const auto find = [&](uint32_t* offsets) {
      return find_separators(lines, syntax_.separators[0][0], offsets, width_of(columns_));
    };
    const FieldIndex index{lines, find, marker.empty() ? FieldIndex::Empty::null : FieldIndex::Empty::text, arena};
    // One search of the chunk is quicker than a look at each field, unless the fields are few for its size.
    const bool worth_a_search = lines.size() < 64 * index.lines().size() * columns_.size();
    const bool marked = !marker.empty() && (!worth_a_search || contains_text(lines, marker));
    push_batches(index.lines(), worker, out, [&](std::span<const Range> batch) {
      const auto column = [&](size_t position) {
        const Vector cells = index.column(batch, position, arena);
        const auto& [name, type] = syntax_.columns[position];
        return marked ? read(cells, name, type, 1, arena) : read_texts(cells, name, type, 1, arena);
      };
      return gather_columns(columns_, batch.size(), column, arena);
    });
  }

  Vector read_cells(const Vector& cells, size_t position, Arena& arena) const {
    const auto& [name, type] = syntax_.columns[position];
    return read(cells, name, type, 1, arena);
  }

 private:
  [[nodiscard]] bool escapes_a_delimiter(std::string_view lines) const {
    return syntax_.escape && lines.contains(*syntax_.escape + syntax_.separators[0]);
  }

  /// Where the first separator of a level is that is not escaped, or `npos`.
  [[nodiscard]] size_t find_separator(std::string_view text, size_t level) const {
    const std::string& separator = syntax_.separators[level];
    for (size_t at = 0;; ++at) {
      at = separator.size() == 1 ? text.find(separator[0], at) : text.find(separator, at);
      if (at == std::string_view::npos || !syntax_.escape) {
        return at;
      }
      const size_t escapes = at - (text.substr(0, at).find_last_not_of(*syntax_.escape) + 1);
      if (escapes % 2 == 0) {
        return at;
      }
    }
  }

  FieldGrid cut_fields(const Vector& texts, size_t level, size_t width, bool last_takes_rest, Arena& arena) const {
    FieldGrid fields{width, texts.size, texts.ascii, arena};
    for (size_t row = 0; row < texts.size; ++row) {
      std::string_view rest = texts.text(row);
      for (size_t position = 0; position < width && !texts.is_null(row); ++position) {
        const size_t end =
            last_takes_rest && position + 1 == width ? std::string_view::npos : find_separator(rest, level);
        fields.set(row, position, rest.substr(0, end));
        if (end == std::string_view::npos) {
          break;
        }
        rest.remove_prefix(end + syntax_.separators[level].size());
      }
    }
    return fields;
  }

  /// Lists of `bytes`. An empty text has no items.
  Vector cut_items(const Vector& texts, size_t level, Arena& arena) const {
    static const Type type = Type::array(Kind::bytes);
    VectorBuilder lists{type, arena, texts.size};
    for (size_t row = 0; row < texts.size; ++row) {
      std::string_view rest = texts.text(row);
      for (size_t end = rest.empty() ? std::string_view::npos : 0; end != std::string_view::npos;
           rest.remove_prefix(end + 1)) {
        end = find_separator(rest, level);
        lists.child().append(rest.substr(0, end));
      }
      texts.is_null(row) ? lists.append_null() : lists.end_row();
    }
    Vector items = lists.child().finish();
    items.ascii = texts.ascii;
    const Vector ranges = lists.finish();
    return ranged_vector(type, {ranges.values<Range>(), ranges.size}, ranges.nulls, items, arena);
  }

  /// `level` is that of the separator between the members of `type`.
  Vector read(const Vector& fields, std::string_view column, Type type, size_t level, Arena& arena) const {
    return read_texts(find_nulls(fields, null_text_.view(), arena), column, type, level, arena);
  }

  /// The same, for fields that are null already where they should be.
  Vector read_texts(const Vector& texts, std::string_view column, Type type, size_t level, Arena& arena) const {
    if (!type.is_nested()) {
      const Vector values = leaves_.read(syntax_.escape ? unescaped(texts, arena) : texts, type, arena);
      note_values(column, texts, values);
      return values;
    }
    if (type == Kind::tuple) {
      return type == Meaning::tagged_union ? read_union(texts, column, type, level, arena)
                                           : read_struct(texts, column, type, level, arena);
    }
    const Vector lists = cut_items(texts, level, arena);
    if (type == Kind::list) {
      return ranged_vector(type, {lists.values<Range>(), lists.size}, lists.nulls,
                           read(lists.elements(), column, type.element(), level + 1, arena), arena);
    }
    const FieldGrid entries = cut_fields(lists.elements(), level + 1, 2, true, arena);
    return map_vector(type, lists, read(entries.column(0), column, type.map_key(), level + 2, arena),
                      read(entries.column(1), column, type.map_value(), level + 2, arena), arena);
  }

  Vector read_struct(const Vector& texts, std::string_view column, Type type, size_t level, Arena& arena) const {
    const auto members = arena.allocate_span<Vector>(type.fields().size());
    const FieldGrid fields = cut_fields(texts, level, members.size(), syntax_.last_takes_rest, arena);
    for (size_t i = 0; i < members.size(); ++i) {
      members[i] = read(fields.column(i), column, type.fields()[i].type, level + 1, arena);
    }
    return with_nulls(tuple_vector(type, members, texts.size, arena), texts.nulls, arena);
  }

  Vector read_union(const Vector& texts, std::string_view column, Type type, size_t level, Arena& arena) const {
    const auto members = arena.allocate_span<Vector>(type.fields().size());
    const FieldGrid fields = cut_fields(texts, level, 2, true, arena);
    const Vector& tags = members[0] = leaves_.read(fields.column(0), type.fields()[0].type, arena);
    auto* untagged = arena.allocate<uint8_t>(texts.size);
    std::fill_n(untagged, texts.size, 1);
    for (size_t i = 1; i < members.size(); ++i) {
      auto* others = arena.allocate<uint8_t>(texts.size);
      for (size_t row = 0; row < texts.size; ++row) {
        others[row] = tags.is_null(row) || std::cmp_not_equal(tags.values<int32_t>()[row], i - 1);
        untagged[row] &= others[row];
      }
      members[i] = read(with_nulls(fields.column(1), others, arena), column, type.fields()[i].type, level + 1, arena);
    }
    return with_nulls(tuple_vector(type, members, texts.size, arena), untagged, arena);
  }

  Vector unescaped(Vector texts, Arena& arena) const {
    auto* plain = arena.allocate<std::string_view>(texts.size);
    std::ranges::transform(records_of(texts), plain, [&](auto text) { return unescape(text, *syntax_.escape, arena); });
    texts.data = plain;
    return texts;
  }

  const LazySyntax& syntax_;
  const LeafReader& leaves_;
  std::vector<size_t> columns_;
  /// Padded.
  ByteBuffer null_text_;
};

}  // namespace

std::unique_ptr<RowDecoder> make_lazy_decoder(const LazySyntax& syntax, const LeafReader& leaves,
                                              std::vector<size_t> columns) {
  return std::make_unique<LazyDecoder>(syntax, leaves, std::move(columns));
}

CellCodec make_lazy_cell_decoder(const LazySyntax& syntax, const LeafReader& leaves) {
  return std::bind_front(&LazyDecoder::read_cells,
                         std::make_shared<LazyDecoder>(syntax, leaves, std::vector<size_t>{}));
}

}  // namespace trotter::tables
