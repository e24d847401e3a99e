#include "lang/hive/binder/storage_clauses.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

namespace trotter::hive {
namespace {

struct NamedFormat {
  std::string_view name;
  std::string_view input;
  std::string_view output;
  std::string_view serde;
};

constexpr NamedFormat named_formats[] = {
    {"textfile", text_input_format, text_output_format, lazy_simple_serde},
    {"jsonfile", text_input_format, text_output_format, "org.apache.hadoop.hive.serde2.JsonSerDe"},
    {"sequencefile", "org.apache.hadoop.mapred.SequenceFileInputFormat",
     "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat", lazy_simple_serde},
    {"rcfile", "org.apache.hadoop.hive.ql.io.RCFileInputFormat", "org.apache.hadoop.hive.ql.io.RCFileOutputFormat",
     "org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe"},
    {"orc", "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat", "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat",
     "org.apache.hadoop.hive.ql.io.orc.OrcSerde"},
    {"parquet", "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat",
     "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
     "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"},
    {"avro", "org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat",
     "org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat", "org.apache.hadoop.hive.serde2.avro.AvroSerDe"},
};

const NamedFormat& named_format(const ast::Name& name) {
  std::vector<std::string> names;
  for (const NamedFormat& format : named_formats) {
    if (name.text == format.name || name.text == fmt::format("{}file", format.name)) {
      return format;
    }
    names.emplace_back(format.name);
  }
  throw Error{{.message = fmt::format("there is no file format {}", quote(name.text)),
               .span = name.span,
               .hint = suggest_spelling(name.text, names)}};
}

}  // namespace

void apply_file_format(const ast::FileFormat& format, StorageDescriptor& storage) {
  if (!format.handler.text.empty()) {
    fail_at(format.handler.span, "the storage handler {} is not supported", quote(format.handler.text));
  }
  if (format.name.text.empty()) {
    storage.input_format = format.input_format.text;
    storage.output_format = format.output_format.text;
  } else {
    const NamedFormat& named = named_format(format.name);
    storage.input_format = named.input;
    storage.output_format = named.output;
    storage.serde = named.serde;
  }
  if (!format.serde.text.empty()) {
    storage.serde = format.serde.text;
  }
}

void apply_row_format(const ast::RowFormat& format, StorageDescriptor& storage) {
  if (format.serde) {
    storage.serde = format.serde->text;
  }
  for (const ast::Property& property : format.serde_properties) {
    storage.serde_properties[property.key.text] = property.value;
  }
  if (const auto& line = format.lines_terminator; line && line->text != "\n" && line->text != "10") {
    fail_at(line->span, "LINES TERMINATED BY only supports a newline, '\\n'");
  }
  const auto set = [&](const char* key, const std::optional<ast::Name>& value) {
    if (value) {
      storage.serde_properties[key] = value->text;
    }
  };
  set("field.delim", format.fields_terminator);
  set("serialization.format", format.fields_terminator);
  set("escape.delim", format.escape);
  set("colelction.delim", format.items_terminator);
  set("mapkey.delim", format.keys_terminator);
  set("line.delim", format.lines_terminator);
  set("serialization.null.format", format.null_text);
}

}  // namespace trotter::hive
