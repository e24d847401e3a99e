#include "storage/avro/avro_storage.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "storage/avro/container.hpp"
#include "storage/avro/encoder.hpp"
#include "storage/avro/scan.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/format/rows/reading.hpp"
#include "storage/fs/paths.hpp"

namespace trotter::avro {
namespace {

/// The built-in class goes by the first file, and piggybank's by the last. Null if no file has a schema.
SchemaPtr schema_of_files(std::vector<InputFile> files, const StorageOptions& options, FileSystem& system) {
  if (options.rules.piggybank && !options.merges_schemas) {
    std::ranges::reverse(files);
  }
  std::vector<SchemaPtr> found;
  for (const InputFile& file : files) {
    SchemaPtr schema = file.size > 0 ? schema_in(file, system, options.skips_damage) : nullptr;
    if (schema && !options.merges_schemas) {
      return schema;
    }
    if (schema && std::ranges::none_of(found, [&](const SchemaPtr& known) { return known->json == schema->json; })) {
      found.push_back(std::move(schema));
    }
  }
  return found.empty() ? nullptr : merge_schemas(found);
}

class AvroLoader final : public Loader {
 public:
  AvroLoader(StorageOptions options, const std::vector<std::string>& locations, const Environment& environment)
      : options_{std::move(options)}, environment_{environment} {
    if (!options_.schema) {
      options_.schema = schema_of_files(existing_inputs(locations, environment), options_, *environment.files);
    }
    if (options_.schema) {
      fields_ = pig_fields(*options_.schema->root, options_.rules);
    }
  }

  [[nodiscard]] std::optional<std::vector<Field>> schema() const override { return fields_; }
  [[nodiscard]] Type untyped_field() const override { return Kind::dynamic; }
  [[nodiscard]] Type field_type(size_t position) const override {
    return fields_ && position < fields_->size() ? (*fields_)[position].type : untyped_field();
  }

  [[nodiscard]] std::unique_ptr<Source> scan(ScanRequest request) const override {
    FileSystem& system = *environment_.files;
    SchemaPtr reader = options_.schema ? options_.schema : schema_of_files(request.files, options_, system);
    if (!reader) {
      reader = parse_schema(record_json("none", {}), "no schema");
    }
    AvroScan scan{
        .reader = reader, .fields = pig_fields(*reader->root, options_.rules), .skips_damage = options_.skips_damage};
    const size_t width = scan.fields.size();
    std::vector<size_t> places(width);
    for (size_t position = 0; position < width; ++position) {
      if (asks_for(request.fields, position)) {
        places[position] = scan.files.columns.size();
        scan.files.columns.push_back(position);
      }
    }
    scan.files.open = [&system, files = request.files](size_t file) { return system.open(files[file].path); };
    scan.files.files = std::move(request.files);
    scan.files.deliver = [fields = std::move(request.fields), places](size_t /*file*/, const Batch& rows, Arena& arena,
                                                                      Consumer& out) {
      const auto column = [&](size_t position) { return rows[places[position]]; };
      out.push(pick_columns(fields, rows.rows, places.size(), column, arena));
    };
    return scan_avro(std::move(scan), environment_.settings);
  }

 private:
  StorageOptions options_;
  const Environment& environment_;
  std::optional<std::vector<Field>> fields_;
};

/// Each thread has its own.
class BlockEncoder {
 public:
  BlockEncoder(SchemaPtr schema, std::optional<Type> row, std::function<tables::BlockPacker()> make_packer)
      : schema_{std::move(schema)}, row_{row}, make_packer_{std::move(make_packer)} {}

  void operator()(const Batch& batch, ByteBuffer& out, Arena& arena) {
    if (!pack_) {
      pack_ = make_packer_();
    }
    const Vector rows = row_ ? as_tuples(batch, *row_) : batch[0];
    if (const tables::Records records = encode_records(*schema_->root, rows, utc_zone, arena); !records.empty()) {
      pack_(tables::joined(records), out);
    }
  }

 private:
  SchemaPtr schema_;
  /// Without it, the only column is the row.
  std::optional<Type> row_;
  std::function<tables::BlockPacker()> make_packer_;
  tables::BlockPacker pack_;
};

/// For piggybank a row of one field stands for that field, unless it is given a record for just such a row.
bool stores_only_field(const StorageOptions& options, std::span<const Field> fields) {
  return options.rules.piggybank && fields.size() == 1 &&
         (options.schema ? options.schema->root->without_null().fields.size() != 1 : options.rules.field_types.empty());
}

FolderFormat describe_files(const StorageOptions& options, const Settings& settings, const StoreRequest& request) {
  if (!options.schema && !request.schema) {
    throw Error{{.message = "AvroStorage cannot store rows that have no schema",
                 .hint = "give the fields names and types with AS, or give AvroStorage an Avro schema"}};
  }
  const SchemaPtr schema = options.schema ? options.schema : schema_of_rows(*request.schema, options.rules);
  std::optional<Type> row;
  if (request.schema) {
    const bool bare = stores_only_field(options, *request.schema);
    row = bare ? std::nullopt : std::optional{Type::tuple(*request.schema)};
    Arena arena;
    encode_records(*schema->root, null_vector(row.value_or(request.schema->front().type), 0, arena), utc_zone, arena);
  }
  const bool compresses = settings.flag("mapreduce.output.fileoutputformat.compress", false) ||
                          settings.flag("mapred.output.compress", false);
  const FileFraming framing{*schema, compresses ? settings.text(codec_setting).value_or("deflate") : "null",
                            std::nullopt, settings};
  return {.encoder = BlockEncoder{schema, row, framing.make_packer},
          .create_part = [header = framing.header](StagedFolder& folder, const std::string& name) {
            std::unique_ptr<WritableFile> file = folder.create(name + ".avro");
            file->append(header);
            return file;
          }};
}

}  // namespace

std::unique_ptr<Loader> make_loader(StorageOptions options, const std::vector<std::string>& locations,
                                    const Environment& environment) {
  return std::make_unique<AvroLoader>(std::move(options), locations, environment);
}

std::unique_ptr<Storer> make_storer(StorageOptions options, const Environment& environment) {
  return make_file_storer(std::bind_front(describe_files, std::move(options), std::cref(environment.settings)),
                          Content::binary, environment);
}

SchemaPtr schema_of_example(std::string_view path, const StorageOptions& options, const Environment& environment) {
  SchemaPtr schema = schema_of_files(list_inputs(resolve_locations(path, environment), environment),
                                     {.rules = {.piggybank = options.rules.piggybank}}, *environment.files);
  if (!schema) {
    fail("{} has no Avro file to take a schema from", quote(path));
  }
  return schema;
}

}  // namespace trotter::avro
