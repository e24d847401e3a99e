#pragma once

#include "storage/avro/schema.hpp"
#include "storage/table/table_format.hpp"

namespace trotter::avro {

struct AvroScan {
  /// Its `columns` are positions in `fields`, and may repeat.
  tables::FileScan files;
  SchemaPtr reader;
  /// The fields of the reader's record, in a language's types. Any other type of row is the one field.
  std::vector<Field> fields;
  /// Whether a part of a file that cannot be read is a warning, and not an error.
  bool skips_damage = false;
};

/// The settings must outlive the source.
std::unique_ptr<Source> scan_avro(AvroScan scan, const Settings& settings);

/// The schema in a file's header. It is null if the file is empty or, with `skips_damage`, cannot be read.
SchemaPtr schema_in(const InputFile& file, FileSystem& files, bool skips_damage = false);

}  // namespace trotter::avro
