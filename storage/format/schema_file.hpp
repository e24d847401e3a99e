#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/environment.hpp"
#include "runtime/type.hpp"
#include "storage/write/folder_sink.hpp"

// `.pig_schema` and `.pig_header`, which PigStorage and JsonStorage leave beside their data.

namespace trotter {

/// The first schema that is in a folder that the locations match, or beside a file that they match.
/// Throws Error if that one is malformed.
std::optional<std::vector<Field>> read_schema_file(const std::vector<std::string>& locations,
                                                   const Environment& environment);

/// Both files. The header holds the names, with `delimiter` between them.
std::vector<SideFile> schema_files(const std::vector<Field>& schema, char delimiter);

}  // namespace trotter
