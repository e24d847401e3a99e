#include "storage/parquet/parquet.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/module.hpp"
#include "runtime/schema_text.hpp"
#include "storage/table/pig_files.hpp"

namespace trotter::parquet {
namespace {

using tables::FileLayout;

constexpr std::string_view serde = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe";
constexpr std::string_view input_format = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat";

const Module& module() {
  return *module_function<const Module*()>("parquet", "trotter_parquet")();
}

const FileLayout& checked(const FileLayout& layout) {
  if (!layout.serde.ends_with(".ParquetHiveSerDe")) {
    fail("a Parquet table needs the SerDe {}, not {}", serde, layout.serde);
  }
  return layout;
}

FileLayout pig_layout(std::span<const Field> fields) {
  FileLayout layout{.serde{serde}, .input_format{input_format}, .output_format{pig_output_format}};
  for (const Field& field : fields) {
    layout.columns.emplace_back(field.name, tables::stored_type(field, true));
  }
  return layout;
}

/// The options are a schema, and whether its fields go by position.
std::unique_ptr<Loader> make_loader(const std::vector<std::string>& options, const std::vector<std::string>& locations,
                                    const Environment& environment) {
  const std::vector<Field> requested =
      options.empty() || options[0].empty() ? std::vector<Field>{} : parse_schema(options[0]);
  FileLayout layout = pig_layout(requested);
  if (options.size() > 1) {
    layout.properties[std::string{index_access_property}] =
        choose_option(options, 1, {"false", "true"}) == 1 ? "true" : "false";
  }
  const auto translate = [&](const Field& column) {
    tables::Translation seen =
        tables::to_pig(column, environment, {.tuple_name = "", .field_name = "element", .typed_maps = true});
    const auto declared = std::ranges::find(requested, column.name, &Field::name);
    if (declared != requested.end() && declared->type.shape() == seen.type.shape()) {
      seen.type = declared->type;
    }
    return seen;
  };
  const auto read_columns = [](ReadableFile& file, const InputFile& input) {
    return module().read_columns(file, input);
  };
  return tables::make_described_loader({std::move(layout), read_columns, translate}, locations, environment);
}

}  // namespace

tables::TableFormat table_format() {
  return {.input_classes = {input_format, "parquet.hive.DeprecatedParquetInputFormat",
                            "parquet.hive.MapredParquetInputFormat"},
          .output_classes = {"org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
                             "parquet.hive.DeprecatedParquetOutputFormat", "parquet.hive.MapredParquetOutputFormat",
                             pig_output_format},
          .scan =
              [](const FileLayout& layout, tables::FileScan scan, const Environment& environment) {
                return module().scan(checked(layout), std::move(scan), environment);
              },
          .encoding =
              [](const FileLayout& layout, tables::Unfit /*unfit*/, const Environment& environment) {
                return module().encoding(checked(layout), environment.settings);
              }};
}

FormatEntry loader_format() {
  static constexpr std::string_view usage = "ParquetLoader(['schema' [, 'true']])";
  return {.names = {"org.apache.parquet.pig.ParquetLoader", "parquet.pig.ParquetLoader"},
          .usage = usage,
          .summary =
              "Parquet files, with the schema of the first. A schema that is given picks fields by name, or with "
              "'true' by position, and one that a file lacks is null. Lists are bags, dates and timestamps are "
              "datetimes, and decimals are bigdecimals.",
          .make_loader = [](const auto& options, const auto& locations, const Environment& environment) {
            expect_options(options, 0, 2, usage);
            return make_loader(options, locations, environment);
          }};
}

FormatEntry storer_format() {
  static constexpr std::string_view usage = "ParquetStorer()";
  return {.names = {"org.apache.parquet.pig.ParquetStorer", "parquet.pig.ParquetStorer"},
          .usage = usage,
          .summary = "A Parquet file of rows that have a schema, compressed as the setting parquet.compression says.",
          .make_storer = [](const auto& options, const Environment& environment) {
            expect_options(options, 0, 0, usage);
            return tables::make_described_storer(
                "ParquetStorer", [](const auto& fields) { return tables::StoredRows{pig_layout(fields)}; },
                environment);
          }};
}

}  // namespace trotter::parquet
