// Values are only found here. They stay text, in the shape that the schema gives them, and the plan casts them a
// column at a time.

#include "runtime/error.hpp"
#include "runtime/schema_text.hpp"
#include "storage/format/json/json.hpp"
#include "storage/format/json/json_reader.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/format/rows/reading.hpp"
#include "storage/format/schema_file.hpp"
#include "storage/scan/input_watch.hpp"

namespace trotter {
namespace {

constexpr std::string_view usage = "JsonLoader([schema])";

struct JsonSettings {
  /// A tuple of the fields' text types.
  Type row;
};

std::vector<size_t> positions_of(std::span<const ScanField> fields) {
  std::vector<size_t> positions;
  for (const ScanField& field : fields) {
    positions.push_back(field.position);
  }
  return positions;
}

constexpr LineFault misfit{"is not one JSON object that fits the schema",
                           "read with null for the fields that do not fit"};

class JsonParser final : public LineBatchParser {
 public:
  JsonParser(std::vector<ScanField> fields, Worker& worker, JsonSettings settings)
      : LineBatchParser{std::move(fields), worker},
        settings_{settings},
        reader_{settings_.row, positions_of(fields_)} {}

 private:
  Batch decode(const Vector& lines, const LineChunk& /*chunk*/, Arena& arena) override {
    const auto warn = [&](size_t line) { note_bad_line(misfit, lines.text(line)); };
    const std::span<const Vector> columns = reader_.read(lines, warn, arena);
    return pick_columns(fields_, lines.size, columns.size(), [&](size_t position) { return columns[position]; }, arena);
  }

  JsonSettings settings_;
  JsonReader reader_;
};

std::unique_ptr<Loader> make_json_loader(const std::vector<std::string>& options,
                                         const std::vector<std::string>& locations, const Environment& environment) {
  expect_options(options, 0, 1, usage);
  const auto schema = options.empty() ? read_schema_file(locations, environment) : parse_schema(options[0]);
  if (!schema) {
    throw Error{{.message = "JsonLoader has no schema, and there is no .pig_schema file beside its input",
                 .hint = "give it one, as in JsonLoader('id:int, name:chararray')"}};
  }
  const Type row = json_text_type(Type::tuple(*schema));
  LoaderParts parts{.schema = schema, .make_parser = parsers<JsonParser>(JsonSettings{.row = row})};
  for (const Field& field : row.fields()) {
    parts.field_types.push_back(field.type);
  }
  return make_file_loader(std::move(parts));
}

}  // namespace

FormatEntry json_loader_format() {
  return {.names = {"JsonLoader"},
          .usage = usage,
          .summary =
              "One JSON object a line, read by the schema given or else by the one that JsonStorage left. Fields "
              "are found by name, and by position only in an object that has none of the names. An object is a "
              "tuple or a map, and an array is a bag. What is missing or cannot be read is null.",
          .make_loader = make_json_loader};
}

}  // namespace trotter
