#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "storage/table/hcat/pig_types.hpp"
#include "storage/table/table_format.hpp"

// A Pig loader and storer for a table format whose files describe their own columns.

namespace trotter::tables {

struct DescribedFiles {
  /// Its formats and properties. If it has no columns, it takes those of the first file that has some.
  FileLayout layout;
  /// A file's columns, in Hive's types. Throws Error, naming the file, if it is not of the format.
  std::function<std::vector<Field>(ReadableFile& file, const InputFile& input)> read_columns;
  /// How Pig sees one of them: `to_pig`, with some view.
  std::function<Translation(const Field& column)> translate;
};

/// There is no schema while the files do not exist, as when the same script stores them.
std::unique_ptr<Loader> make_described_loader(DescribedFiles files, std::vector<std::string> locations,
                                              const Environment& environment);

/// How Pig's rows are stored.
struct StoredRows {
  FileLayout layout;
  /// From each field to its column. One that is empty or missing stands for `pig_to_stored`.
  std::vector<hive::Cast> casts;
};

/// Writes one part file, which has the extension of the layout's encoding. `describe` is given the rows' fields, each
/// with a name. Rows that have no schema are an error that names `storer`.
std::unique_ptr<Storer> make_described_storer(std::string storer,
                                              std::function<StoredRows(const std::vector<Field>& fields)> describe,
                                              const Environment& environment);

}  // namespace trotter::tables
