#pragma once

#include "storage/avro/pig_schema.hpp"
#include "storage/format/format.hpp"

// What Pig's two AvroStorage classes do, once their options are read.

namespace trotter::avro {

struct StorageOptions {
  PigRules rules;
  /// The reader's schema, or the one to write. Without it, that comes from the files or from the rows.
  SchemaPtr schema;
  bool merges_schemas = false;
  bool skips_damage = false;
};

std::unique_ptr<Loader> make_loader(StorageOptions options, const std::vector<std::string>& locations,
                                    const Environment& environment);
std::unique_ptr<Storer> make_storer(StorageOptions options, const Environment& environment);

/// The schema of the Avro files at a path, which is as a script wrote it. Throws Error if there is none.
SchemaPtr schema_of_example(std::string_view path, const StorageOptions& options, const Environment& environment);

}  // namespace trotter::avro
