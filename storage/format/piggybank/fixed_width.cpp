#include "runtime/decimal/decimal.hpp"
#include "runtime/error.hpp"
#include "runtime/schema_text.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/text/utf8.hpp"
#include "runtime/time/zone.hpp"
#include "runtime/vector/visit.hpp"
#include "storage/format/piggybank/piggybank.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/format/rows/reading.hpp"
#include "storage/fs/path_text.hpp"
#include "udf/core/cast.hpp"
#include "udf/string/text_kernel.hpp"

namespace trotter {
namespace {

constexpr std::string_view loader_usage = "FixedWidthLoader(columns [, header [, schema]])";
constexpr std::string_view storer_usage = "FixedWidthStorer(columns [, header])";

/// UTF-16 units [start, end) of a line.
struct Column {
  static constexpr size_t open_end = 1UZ << 31;

  size_t start;
  size_t end;
};

std::vector<Column> parse_columns(std::string_view text) {
  const auto bound = [](std::string_view number, size_t otherwise) {
    return strip_blanks(number).empty() ? otherwise : parse_count(number, "the number of a column");
  };
  std::vector<Column> columns;
  for (const std::string_view range : split_words(text, ',')) {
    const size_t dash = range.find('-');
    const size_t first = bound(range.substr(0, dash), dash == std::string_view::npos ? 0 : 1);
    const size_t last = dash == std::string_view::npos ? first : bound(range.substr(dash + 1), Column::open_end);
    if (first < 1 || last < first) {
      fail("{} is not a range of columns, such as '1-5'", quote(range));
    }
    columns.push_back({first - 1, last});
  }
  if (columns.empty()) {
    fail("there must be at least one range of columns, such as '1-5'");
  }
  return columns;
}

Vector in_utc(Vector times, Arena& arena) {
  auto* moved = arena.allocate<DateTime>(times.size);
  for (size_t row = 0; row < times.size; ++row) {
    moved[row] = {times.values<DateTime>()[row].millis(), utc_zone};
  }
  times.data = moved;
  return times;
}

struct Layout {
  std::vector<Column> columns;
  std::vector<Field> schema;
  bool has_header = false;
  /// For datetimes that name none.
  Zone zone = utc_zone;
};

class FixedWidthParser final : public LineBatchParser {
 public:
  FixedWidthParser(std::vector<ScanField> fields, Worker& worker, Layout layout)
      : LineBatchParser{std::move(fields), worker, layout.has_header}, layout_{std::move(layout)} {}

 private:
  Batch decode(const Vector& raw_lines, const LineChunk& /*chunk*/, Arena& arena) override {
    const Vector lines = cast_vector(raw_lines, Kind::string, arena);
    const auto column = [&](size_t position) {
      return convert(cut(lines, layout_.columns[position], arena), layout_.schema[position].type, arena);
    };
    return pick_columns(fields_, lines.size, layout_.schema.size(), column, arena);
  }

  static Vector cut(const Vector& lines, Column column, Arena& arena) {
    VectorBuilder texts{Kind::string, arena, lines.size};
    for (const std::string_view line : std::span{lines.values<std::string_view>(), lines.size}) {
      const std::string_view text =
          java_trim(lines.ascii ? line.substr(std::min(column.start, line.size()), column.end - column.start)
                                : utf8::utf16_slice(line, column.start, column.end, arena));
      text.empty() ? texts.append_null() : texts.append(text);
    }
    Vector result = texts.finish();
    result.ascii = lines.ascii;
    return result;
  }

  /// Unlike Pig's casts, it takes no fraction for an integer, and any word but `true` is false.
  [[nodiscard]] Vector convert(const Vector& texts, Type type, Arena& arena) const {
    if (type == Kind::boolean) {
      return read_each<bool>(texts, type, arena, [](std::string_view text) {
        return text.empty() ? std::nullopt : std::optional{parse_boolean(text) == true};
      });
    }
    if (type == Kind::int32 || type == Kind::int64) {
      return visit_number(type.kind(), [&]<class T> { return read_each<T>(texts, type, arena, parse_java<T>); });
    }
    const Vector values = cast_vector(texts, type, arena, layout_.zone);
    return type == Kind::datetime ? in_utc(values, arena) : values;
  }

  template <class T, class Read>
  static Vector read_each(const Vector& texts, Type type, Arena& arena, const Read& read) {
    VectorBuilder values{type, arena, texts.size};
    for (size_t row = 0; row < texts.size; ++row) {
      const std::optional<T> value = read(texts.text(row));
      value ? values.append(*value) : values.append_null();
    }
    return values.finish();
  }

  Layout layout_;
};

std::unique_ptr<Loader> make_fixed_width_loader(const std::vector<std::string>& options,
                                                const std::vector<std::string>& /*locations*/,
                                                const Environment& environment) {
  expect_options(options, 1, 3, loader_usage);
  Layout layout{.columns = parse_columns(options[0]),
                .has_header = choose_option(options, 1, {"USE_HEADER", "SKIP_HEADER", "NO_HEADER", ""}) == 1};
  if (options.size() == 3) {
    layout.schema = parse_schema(options[2]);
  } else {
    for (size_t i = 0; i < layout.columns.size(); ++i) {
      layout.schema.push_back({.name = fmt::format("f{}", i)});
    }
  }
  if (layout.schema.size() > layout.columns.size()) {
    fail("the schema has {} fields, but there are only {} ranges of columns", layout.schema.size(),
         layout.columns.size());
  }
  LoaderParts parts{.schema = layout.schema};
  for (const Field& field : layout.schema) {
    if (field.type.is_nested()) {
      fail("FixedWidthLoader cannot read {}, which is a tuple, bag or map", quote(field.name));
    }
    if (field.type == Kind::datetime) {
      layout.zone = default_zone(environment.settings);
    }
    parts.field_types.push_back(field.type);
  }
  parts.make_parser = parsers<FixedWidthParser>(std::move(layout));
  return make_file_loader(std::move(parts));
}

/// A float's text with as many decimals as fit, or nothing if even its whole part does not.
std::string_view round_to_fit(std::string_view text, size_t width, Arena& arena) {
  const std::optional<std::string_view> number = decimal::parse(text, arena);
  for (auto scale = static_cast<int64_t>(width); number && scale >= 0; --scale) {
    const std::string_view rounded = decimal::set_scale(*number, scale, decimal::Rounding::half_up, arena);
    if (rounded.size() <= width && !rounded.contains('E')) {
      return rounded;
    }
  }
  return {};
}

class FixedWidthPrinter {
 public:
  FixedWidthPrinter(std::vector<Column> columns, std::vector<Field> schema)
      : columns_{std::move(columns)}, schema_{std::move(schema)}, labels_{field_labels(schema_)} {
    if (schema_.size() > columns_.size()) {
      fail("the rows have {} fields, but FixedWidthStorer has only {} ranges of columns", schema_.size(),
           columns_.size());
    }
  }

  [[nodiscard]] std::string header() const {
    ByteBuffer line;
    for (size_t i = 0; i < labels_.size(); ++i) {
      const std::string_view label = labels_[i].size() <= width(i) ? std::string_view{labels_[i]} : "";
      append_field(i, label, label.size(), line);
    }
    return std::string{line.view()} + '\n';
  }

  void operator()(const Batch& batch, ByteBuffer& out, Arena& arena) const {
    const auto texts = arena.allocate_span<Vector>(batch.columns.size());
    for (size_t i = 0; i < texts.size(); ++i) {
      texts[i] = cast_vector(batch[i].type == Kind::datetime ? in_utc(batch[i], arena) : batch[i], Kind::string, arena);
    }
    for (size_t row = 0; row < batch.rows; ++row) {
      for (size_t i = 0; i < texts.size(); ++i) {
        std::string_view text = texts[i].text(row);
        size_t length = texts[i].ascii ? text.size() : utf8::utf16_length(text);
        if (length > width(i)) [[unlikely]] {
          text = shorten(i, text, arena);
          length = text.size();
        }
        append_field(i, text, length, out);
      }
      out.append('\n');
    }
  }

 private:
  [[nodiscard]] size_t width(size_t field) const { return columns_[field].end - columns_[field].start; }

  std::string_view shorten(size_t field, std::string_view text, Arena& arena) const {
    const Type type = schema_[field].type;
    const std::string_view shorter =
        type == Kind::float32 || type == Kind::float64 ? round_to_fit(text, width(field), arena) : "";
    (shorter.empty() ? dropped_ : rounded_).once([&] {
      return fmt::format("{} does not fit the {} columns of {}. FixedWidthStorer {}", quote(text), width(field),
                         quote(labels_[field]), shorter.empty() ? "leaves such fields blank" : "rounds such numbers");
    });
    return shorter;
  }

  /// Puts `text` at the right of its columns, or at the left if they have no end.
  void append_field(size_t field, std::string_view text, size_t length, ByteBuffer& out) const {
    const Column column = columns_[field];
    const size_t written = field == 0 ? 0 : columns_[field - 1].end;
    const size_t spaces =
        column.start - std::min(written, column.start) + (column.end == Column::open_end ? 0 : width(field) - length);
    out.commit(std::fill_n(out.reserve(spaces), spaces, ' '));
    out.append(text);
  }

  std::vector<Column> columns_;
  std::vector<Field> schema_;
  std::vector<std::string> labels_;
  Warning dropped_;
  Warning rounded_;
};

std::unique_ptr<Storer> make_fixed_width_storer(const std::vector<std::string>& options,
                                                const Environment& environment) {
  expect_options(options, 1, 2, storer_usage);
  const bool has_header = choose_option(options, 1, {"NO_HEADER", "WRITE_HEADER", ""}) == 1;
  const auto describe = [columns = parse_columns(options[0]), has_header](const StoreRequest& request) {
    if (!request.schema) {
      throw Error{{.message = "FixedWidthStorer needs rows with a schema", .hint = "name their fields with AS"}};
    }
    const FixedWidthPrinter printer{columns, *request.schema};
    return FolderFormat{.encoder = printer, .header = has_header ? printer.header() : ""};
  };
  return make_file_storer(describe, Content::text, environment);
}

}  // namespace

FormatEntry fixed_width_loader_format() {
  return {.names = {"org.apache.pig.piggybank.storage.FixedWidthLoader"},
          .usage = loader_usage,
          .summary =
              "Fields cut from ranges of columns, such as `'-5, 7, 10-12, 14-'`, and trimmed. A blank one is null. "
              "`SKIP_HEADER` drops each file's first line and any that repeats it; `USE_HEADER` does not. Without "
              "a schema, the fields are `f0`, `f1` and so on.",
          .make_loader = make_fixed_width_loader};
}

FormatEntry fixed_width_storer_format() {
  return {.names = {"org.apache.pig.piggybank.storage.FixedWidthStorer"},
          .usage = storer_usage,
          .summary =
              "Each field at the right of its range of columns. A float that is too wide is rounded, and any other "
              "such value is left blank, with a warning. The header is `WRITE_HEADER` or `NO_HEADER`.",
          .make_storer = make_fixed_width_storer};
}

}  // namespace trotter
