// JsonSerDe: one object a line, whose keys name the columns in any case. It takes what any of HCatalog's, Hive's and
// OpenX's takes, and fails, as they do, on a line or a value that does not fit.

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "storage/catalog/names.hpp"
#include "storage/format/json/json_reader.hpp"
#include "storage/fs/path_text.hpp"
#include "storage/scan/input_watch.hpp"
#include "storage/scan/line_source.hpp"
#include "storage/table/serde/printing.hpp"
#include "storage/table/serde/reading.hpp"
#include "storage/table/serde/serdes.hpp"
#include "udf/hive/types.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::tables {
namespace {

constexpr std::string_view ignore_key = "ignore.malformed.json";
constexpr std::string_view iso_times =
    "yyyy-MM-dd'T'HH:mm:ss,yyyy-MM-dd'T'HH:mm:ssZ,yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSS,yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSZ";

struct JsonTable {
  std::vector<Field> columns;
  /// The columns' types, under the keys that hold them.
  Type row;
  LeafReader leaves;
  bool any_case;
  bool ignores_faults;
};

bool is_blank(std::string_view line) {
  return !line.starts_with('{') && strip_blanks(line).empty();
}

/// `type` with the names that `mapping.NAME` gives its fields.
Type with_keys(Type type, const FileLayout& layout) {
  if (type == Meaning::tagged_union) {
    fail("JsonSerDe cannot hold a value of type {}", hive::type_name(type));
  }
  if (type != Kind::tuple) {
    return type == Kind::list  ? Type::array(with_keys(type.element(), layout))
           : type == Kind::map ? Type::map(with_keys(type.map_value(), layout), type.map_key())
                               : type;
  }
  std::vector<Field> fields;
  for (const auto& [name, member] : type.fields()) {
    const auto is_mapping = [&](const auto& property) {
      return fold_name(property.first) == "mapping." + fold_name(name);
    };
    const auto mapping = std::ranges::find_if(layout.properties, is_mapping);
    fields.emplace_back(mapping == layout.properties.end() ? name : mapping->second, with_keys(member, layout));
  }
  return Type::tuple(std::move(fields));
}

class JsonDecoder final : public RowDecoder {
 public:
  JsonDecoder(const JsonTable& table, std::vector<size_t> columns)
      : table_{table},
        columns_{std::move(columns)},
        reader_{json_text_type(table.row), columns_, {.by_position = false, .any_case = table.any_case}} {}

  Batch decode(const Vector& records, const Placer& place, Arena& arena) override {
    auto* kept = arena.allocate<uint32_t>(records.size);
    size_t rows = 0;
    for (size_t row = 0; row < records.size; ++row) {
      kept[rows] = row;
      rows += !is_blank(records.text(row));
    }
    const Vector lines = rows == records.size ? records : take(records, {kept, rows}, arena);
    uint8_t* faulty = nullptr;
    const auto on_fault = [&](size_t row) {
      if (!table_.ignores_faults) {
        fail_at_line(place(lines.text(row).data()),
                     "the line is not one JSON object that fits the table: " + quote(lines.text(row)));
      }
      note_bad_line({"is not one JSON object that fits the table", "read as a row of NULLs"}, lines.text(row));
      faulty = faulty ? faulty : arena.allocate_zeroed<uint8_t>(rows);
      faulty[row] = 1;
    };
    const std::span<const Vector> texts = reader_.read(lines, on_fault, arena);
    const auto column = [&](size_t position) {
      const Field& field = table_.columns[position];
      const auto on_misfit = [&](size_t row, std::string_view text, Type type) {
        fail_at_line(place(lines.text(row).data()), fmt::format("{}, in the column '{}', is not of type {}",
                                                                quote(text), field.name, hive::type_name(type)));
      };
      const Vector values = convert(texts[position], field.type, on_misfit, arena);
      note_values(field.name, texts[position], values);
      return with_nulls(values, faulty, arena);
    };
    return gather_columns(columns_, rows, column, arena);
  }

 private:
  using Misfit = std::function<void(size_t row, std::string_view text, Type type)>;

  [[noreturn]] static void fail_at_line(const std::string& place, const std::string& fault) {
    throw Error{
        {.message = fmt::format("{}: {}", place, fault),
         .hint = fmt::format("to read NULL in such places, set the SerDe's property '{}' to 'true'", ignore_key)}};
  }

  Vector convert(const Vector& texts, Type type, const Misfit& on_misfit, Arena& arena) const {
    if (!type.is_nested()) {
      return convert_leaves(texts, type, on_misfit, arena);
    }
    if (type == Kind::tuple) {
      const auto members = arena.allocate_span<Vector>(type.fields().size());
      for (size_t i = 0; i < members.size(); ++i) {
        members[i] = convert(texts.fields()[i], type.fields()[i].type, on_misfit, arena);
      }
      return {.type = type, .size = texts.size, .nulls = texts.nulls, .children = members.data()};
    }
    const Vector ranges = compact_ranges(texts, arena);
    const Vector& items = ranges.elements();
    const Misfit in_owner = [&](size_t item, std::string_view text, Type wanted) {
      on_misfit(element_owners(ranges, arena)[item], text, wanted);
    };
    if (type == Kind::map) {
      return map_vector(type, ranges, convert(items.fields()[0], type.map_key(), in_owner, arena),
                        convert(items.fields()[1], type.map_value(), in_owner, arena), arena);
    }
    return ranged_vector(type, {ranges.values<Range>(), ranges.size}, ranges.nulls,
                         convert(items, type.element(), in_owner, arena), arena);
  }

  Vector convert_leaves(const Vector& texts, Type type, const Misfit& on_misfit, Arena& arena) const {
    const Vector values = table_.leaves.read(texts, type, arena);
    for (size_t row = 0; row < values.size && values.nulls && !table_.ignores_faults; ++row) {
      const std::string_view text = texts.text(row);
      // A decimal that is too large is NULL wherever it comes from.
      if (values.nulls[row] && !text.empty() && !(type == Meaning::decimal && parse_java<double>(text))) {
        on_misfit(row, text, type);
      }
    }
    return values;
  }

  const JsonTable& table_;
  std::vector<size_t> columns_;
  JsonReader reader_;
};

Vector quoted(Vector texts, Arena& arena) {
  texts.type = Kind::string;
  return hive::to_json_text(texts, arena);
}

Vector print(const Vector& values, Type keyed, Arena& arena);

Vector print_object(const Batch& members, Type keyed, std::string_view ending, Arena& arena) {
  const auto texts = arena.allocate_span<Vector>(members.columns.size());
  std::vector<std::string> glue = even_glue(texts.size(), "{", ",", std::string{"}"}.append(ending));
  for (size_t i = 0; i < texts.size(); ++i) {
    const auto& [key, type] = keyed.fields()[i];
    const std::string_view padded = arena.copy(key);
    glue[i].append(quoted({.size = 1, .data = &padded}, arena).text(0)).append(":");
    texts[i] = print(members[i], type, arena);
  }
  return join_columns({texts, members.rows}, glue, arena);
}

/// Unlike Hive's text for the console, this is always JSON: keys and BINARY are strings.
Vector print(const Vector& values, Type keyed, Arena& arena) {
  if (!keyed.is_nested()) {
    return keyed == Meaning::binary ? quoted(hive::to_file_text(values, arena), arena)
                                    : hive::to_json_text(values, arena);
  }
  if (keyed == Kind::tuple) {
    return spell_nulls(print_object({values.fields(), values.size}, keyed, "", arena), values, "null", arena);
  }
  const Vector ranges = compact_ranges(values, arena);
  const Vector& items = ranges.elements();
  if (keyed == Kind::list) {
    return spell_nulls(join_ranges(ranges, print(items, keyed.element(), arena), "[", ",", "]", arena), values, "null",
                       arena);
  }
  const Vector& keys = items.fields()[0];
  const Vector pairs[] = {quoted(spell_nulls(hive::to_file_text(keys, arena), keys, "null", arena), arena),
                          print(items.fields()[1], keyed.map_value(), arena)};
  const Vector entries = join_columns({pairs, items.size}, even_glue(2, "", ":", ""), arena);
  return spell_nulls(join_ranges(ranges, entries, "{", ",", "}", arena), values, "null", arena);
}

class JsonSerDe final : public SerDe {
 public:
  explicit JsonSerDe(JsonTable table) : table_{std::move(table)} {}

  [[nodiscard]] std::unique_ptr<RowDecoder> make_decoder(std::vector<size_t> columns) const override {
    return std::make_unique<JsonDecoder>(table_, std::move(columns));
  }

  [[nodiscard]] RecordEncoder make_encoder(Unfit /*unfit*/) const override {
    return [row = table_.row](const Batch& rows, Arena& arena) {
      return records_of(print_object(rows, row, "\n", arena));
    };
  }

  std::string_view take_record(std::string_view& lines) const override {
    std::string_view line = take_line(lines);
    while (is_blank(line) && !lines.empty()) {
      line = take_line(lines);
    }
    return line;
  }

 private:
  JsonTable table_;
};

}  // namespace

std::unique_ptr<SerDe> make_json_serde(const FileLayout& layout, const Settings& settings) {
  FileLayout with_times = layout;
  with_times.properties.emplace("timestamp.formats", iso_times);
  return std::make_unique<JsonSerDe>(
      JsonTable{.columns = layout.columns,
                .row = with_keys(Type::tuple(layout.columns), layout),
                .leaves = {with_times, settings},
                .any_case = fold_name(find_property(layout.properties, "case.insensitive").value_or("")) != "false",
                .ignores_faults = layout.flag(ignore_key)});
}

}  // namespace trotter::tables
