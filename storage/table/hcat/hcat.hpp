#pragma once

#include <string>
#include <string_view>

#include "storage/format/format.hpp"

// HCatLoader and HCatStorer: Pig's way to tables. They take a table's name where other formats take a path.

namespace trotter {

FormatEntry hcat_loader_format();
FormatEntry hcat_storer_format();

/// If `format` is one of them, puts the table that a script wrote first among its options, and gives true. A scan then
/// has no locations, and an output no folder. Throws Error if there is no such table.
bool name_table(FormatUse& format, std::string_view written, const Environment& environment);
/// The folder of the table that `name_table` named.
std::string table_folder(const FormatUse& format, const Environment& environment);

}  // namespace trotter
