// RegexSerDe. Hive's own reads typed columns, and contrib's also writes, by `output.format.string`.

#include "runtime/text/regex.hpp"

#include "runtime/text/number_text.hpp"
#include "runtime/text/stray_bytes.hpp"
#include "runtime/vector/builder.hpp"
#include "storage/scan/input_watch.hpp"
#include "storage/table/serde/printing.hpp"
#include "storage/table/serde/reading.hpp"
#include "storage/table/serde/serdes.hpp"
#include "udf/hive/types.hpp"
#include "udf/hive/value_text.hpp"
#include "udf/string/java_format.hpp"

namespace trotter::tables {
namespace {

struct RegexTable {
  std::vector<Field> columns;
  std::optional<Regex> pattern;
  std::optional<std::string> output_format;
  LeafReader leaves;
  bool is_contrib;
};

class RegexDecoder final : public RowDecoder {
 public:
  RegexDecoder(const RegexTable& table, Regex pattern, std::vector<size_t> columns)
      : table_{table}, pattern_{std::move(pattern)}, columns_{std::move(columns)} {}

  Batch decode(const Vector& records, const Placer& place, Arena& arena) override {
    FieldGrid fields{width_of(columns_), records.size, records.ascii, arena};
    auto* unmatched = arena.allocate<uint8_t>(records.size);
    for (size_t row = 0; row < records.size && !columns_.empty(); ++row) {
      const std::string_view record = records.text(row);
      const std::string_view text = records.ascii ? record : read_utf8(record, arena);
      try {
        unmatched[row] = !pattern_.match(text);
      } catch (const Error& error) {
        throw Error{
            {.message = fmt::format("{}: {}", place(record.data()), error.what()), .hint = error.diagnostic().hint}};
      }
      if (unmatched[row]) {
        note_bad_line({"does not match input.regex", "read as a row of NULLs", "the pattern must match a whole line"},
                      record);
      }
      for (const size_t position : columns_) {
        if (const auto group =
                unmatched[row] || position >= pattern_.group_count() ? std::nullopt : pattern_.group(position + 1)) {
          fields.set(row, position, *group);
        }
      }
    }
    const auto column = [&](size_t position) {
      const auto& [name, type] = table_.columns[position];
      const Vector values = read(fields.column(position), type, unmatched, arena);
      note_values(name, fields.column(position), values);
      return values;
    };
    return gather_columns(columns_, records.size, column, arena);
  }

 private:
  /// Groups are read by Java's `valueOf`, to which `1.5` is no integer, and whatever is not `true` is false.
  Vector read(const Vector& groups, Type type, const uint8_t* unmatched, Arena& arena) const {
    if (type != Kind::boolean && !hive::is_integral(type)) {
      return table_.leaves.read(groups, type, arena);
    }
    auto* flags = arena.allocate<uint8_t>(groups.size);
    for (size_t row = 0; row < groups.size; ++row) {
      flags[row] = type == Kind::boolean ? parse_boolean(groups.text(row)) == true : groups.text(row).contains('.');
    }
    return type == Kind::boolean ? Vector{.type = type, .size = groups.size, .data = flags, .nulls = unmatched}
                                 : with_nulls(table_.leaves.read(groups, type, arena), flags, arena);
  }

  const RegexTable& table_;
  Regex pattern_;
  std::vector<size_t> columns_;
};

class RegexEncoder {
 public:
  RegexEncoder(const RegexTable& table, JavaFormat format, Unfit unfit)
      : columns_{table.columns}, pattern_{table.pattern}, format_{std::move(format)}, objector_{unfit} {}

  Records operator()(const Batch& rows, Arena& arena) {
    const auto texts = arena.allocate_span<Vector>(rows.columns.size());
    for (size_t i = 0; i < texts.size(); ++i) {
      texts[i] = spell_nulls(hive::to_file_text(rows[i], arena), rows[i], "null", arena);
      texts[i].type = Kind::string;
    }
    VectorBuilder lines{Kind::bytes, arena, rows.rows};
    for (size_t row = 0; row < rows.rows; ++row) {
      line_.clear();
      format_.append(texts, row, utc_zone, line_, arena);
      if (objector_.cares()) {
        check_line(texts, row);
      }
      lines.append_copy(line_.view());
    }
    const Vector column = lines.finish();
    return records_of(join_columns({{&column, 1}, rows.rows}, even_glue(1, "", "", "\n"), arena));
  }

 private:
  void check_line(std::span<const Vector> texts, size_t row) {
    const bool matched = pattern_ && pattern_->match(line_.view());
    if (pattern_ && !matched) {
      objector_.object(columns_[0].name + (columns_.size() > 1 ? "' to '" + columns_.back().name : ""), line_.view(),
                       "text that input.regex does not match",
                       "make input.regex match what output.format.string writes");
    }
    for (size_t i = 0; i < texts.size(); ++i) {
      const std::string_view text = texts[i].text(row);
      if (text.find_first_of("\r\n") != std::string_view::npos) {
        objector_.object(columns_[i].name, text, "a line break", "replace it, as with regexp_replace");
      }
    }
  }

  std::vector<Field> columns_;
  std::optional<Regex> pattern_;
  JavaFormat format_;
  Objector objector_;
  ByteBuffer line_;
};

class RegexSerDe final : public SerDe {
 public:
  explicit RegexSerDe(RegexTable table) : table_{std::move(table)} {}

  [[nodiscard]] std::unique_ptr<RowDecoder> make_decoder(std::vector<size_t> columns) const override {
    if (!table_.pattern) {
      fail("RegexSerDe needs the property input.regex");
    }
    if (!table_.is_contrib && table_.pattern->group_count() != table_.columns.size()) {
      throw Error{{.message = fmt::format("the number of groups in input.regex, {}, is not the number of columns, {}",
                                          table_.pattern->group_count(), table_.columns.size()),
                   .hint = "write (?:...) for a group that is not a column"}};
    }
    return std::make_unique<RegexDecoder>(table_, *table_.pattern, std::move(columns));
  }

  [[nodiscard]] RecordEncoder make_encoder(Unfit unfit) const override {
    if (!table_.output_format) {
      throw Error{{.message = "RegexSerDe cannot write rows without the property output.format.string",
                   .hint = "insert into a table of another format, or add files with LOAD DATA"}};
    }
    return RegexEncoder{table_, JavaFormat{*table_.output_format}, unfit};
  }

 private:
  RegexTable table_;
};

}  // namespace

std::unique_ptr<SerDe> make_regex_serde(const FileLayout& layout, const Settings& settings) {
  require_flat_columns(layout, "RegexSerDe");
  const auto compile = [&](const std::string& pattern) {
    return Regex{(layout.flag("input.regex.case.insensitive") ? "(?si)" : "(?s)") + pattern, Regex::Mode::whole};
  };
  return std::make_unique<RegexSerDe>(
      RegexTable{.columns = layout.columns,
                 .pattern = find_property(layout.properties, "input.regex").transform(compile),
                 .output_format = find_property(layout.properties, "output.format.string"),
                 .leaves = {layout, settings},
                 .is_contrib = layout.serde.contains(".contrib.")});
}

}  // namespace trotter::tables
