#include "storage/orc/orc.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/module.hpp"
#include "storage/fs/path_text.hpp"
#include "storage/table/pig_files.hpp"

namespace trotter {
namespace {

constexpr std::string_view input_format = "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat";
constexpr std::string_view output_format = "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat";
constexpr std::string_view serde = "org.apache.hadoop.hive.ql.io.orc.OrcSerde";
constexpr std::string_view usage = "OrcStorage([options])";

const tables::OrcModule& module_for(const tables::FileLayout& layout) {
  if (layout.serde != serde) {
    fail("an ORC file needs the SerDe {}, not {}", serde, layout.serde);
  }
  return *module_function<const tables::OrcModule*()>("orc", "trotter_orc")();
}

/// One of OrcStorage's options, and the table property that it stands for.
struct Option {
  std::string_view letter;
  std::string_view word;
  std::string_view property;
  bool has_value = true;
};

constexpr std::string_view keeps_tuples = "keepSingleFieldTuple";
constexpr Option known_options[] = {
    {"s", "stripeSize", "orc.stripe.size"},   {"r", "rowIndexStride", "orc.row.index.stride"},
    {"b", "bufferSize", "orc.compress.size"}, {"c", "compress", "orc.compress"},
    {"v", "version", "orc.write.format"},     {"p", "blockPadding", "orc.block.padding", false},
    {"k", keeps_tuples, keeps_tuples, false},
};

tables::FileLayout layout_for(const std::vector<std::string>& options) {
  expect_options(options, 0, 1, usage);
  tables::FileLayout layout{.serde{serde}, .input_format{input_format}, .output_format{output_format}};
  const std::vector<std::string_view> words = split_words(options.empty() ? std::string_view{} : options[0], ' ');
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    std::string_view name = words[i].substr(0, equals);
    name.remove_prefix(name.starts_with("--") ? 2 : name.starts_with('-') ? 1 : name.size());
    const auto* option = std::ranges::find_if(
        known_options, [&](const Option& known) { return known.letter == name || known.word == name; });
    if (option == std::end(known_options)) {
      throw Error{{.message = fmt::format("OrcStorage has no option {}", quote(words[i])),
                   .hint = "it has -c CODEC, -s BYTES, -r ROWS, -b BYTES, -v VERSION, -p and -k"}};
    }
    std::string& value = layout.properties[std::string{option->property}] = "true";
    if (equals != std::string_view::npos) {
      value = words[i].substr(equals + 1);
    } else if (option->has_value) {
      if (++i == words.size()) {
        fail("OrcStorage's option {} needs a value", words.back());
      }
      value = words[i];
    }
  }
  return layout;
}

std::unique_ptr<Loader> make_loader(const std::vector<std::string>& options, const std::vector<std::string>& locations,
                                    const Environment& environment) {
  const tables::FileLayout layout = layout_for(options);
  const auto translate = [&](const Field& column) {
    return tables::to_pig(column, environment, {.tuple_name = "", .field_name = "", .typed_maps = true});
  };
  return tables::make_described_loader({layout, module_for(layout).read_columns, translate}, locations, environment);
}

std::unique_ptr<Storer> make_storer(const std::vector<std::string>& options, const Environment& environment) {
  const auto describe = [layout = layout_for(options)](const std::vector<Field>& fields) {
    tables::StoredRows rows{layout};
    for (const Field& field : fields) {
      rows.layout.columns.emplace_back(field.name, tables::stored_type(field, layout.flag(keeps_tuples)));
    }
    return rows;
  };
  return tables::make_described_storer("OrcStorage", describe, environment);
}

}  // namespace

FormatEntry orc_storage_format() {
  return {.names = {"OrcStorage"},
          .usage = usage,
          .summary =
              "ORC files, with the schema that they hold. Only the columns, stripes and row groups that the script "
              "needs are read. The options for storing are `-c NONE`, `ZLIB`, `SNAPPY`, `LZ4` or `ZSTD`; `-s` and `-b` "
              "for the bytes in a stripe and in a buffer; `-r` for the rows in a row group; `-v 0.11` or `0.12`; and "
              "`-k`, which stores a bag of one field as an array of structs.",
          .make_loader = make_loader,
          .make_storer = make_storer};
}

tables::TableFormat tables::orc_format() {
  return {.input_classes = {input_format},
          .output_classes = {output_format},
          .scan =
              [](const FileLayout& layout, FileScan scan, const Environment& environment) {
                return module_for(layout).scan(layout, std::move(scan), environment);
              },
          .encoding =
              [](const FileLayout& layout, Unfit unfit, const Environment& environment) {
                return module_for(layout).encoding(layout, unfit, environment);
              }};
}

}  // namespace trotter
