#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/format/format.hpp"
#include "storage/write/ordered_sink.hpp"
#include "storage/write/staged_output.hpp"

namespace trotter {

/// A small file beside the data, such as `.pig_schema`.
struct SideFile {
  std::string name;
  std::string bytes;
};

struct FolderFormat {
  RowEncoder encoder;
  /// Comes before the first row of each part file.
  std::string header;
  std::vector<SideFile> side_files;
  /// Null for none. For text, it is `output_codec`.
  const Codec* codec = nullptr;
  IfExists if_exists = IfExists::fail;
  /// Makes a part file, if that takes more than `StagedFolder::create`. Without a codec, it is given whole rows.
  std::function<std::unique_ptr<WritableFile>(StagedFolder& folder, const std::string& name)> create_part;
};

/// `part-m-00000` for the first, with no extension.
std::string part_file_name(const StoreTarget& target, size_t number, const Settings& settings);

/// A sink that writes Hadoop's part files into a staged folder. There is at least one, unless
/// `pig.output.lazy` leaves out those with no rows. Its storer's `check` is `check_output`.
std::unique_ptr<Sink> make_folder_sink(StoreTarget target, FolderFormat format, Execution& execution);

}  // namespace trotter
