#pragma once

#include <string_view>

#include "storage/format/format.hpp"

namespace trotter {

FormatEntry pig_storage_format();
FormatEntry text_loader_format();
FormatEntry pig_storage_schema_format();
FormatEntry pig_dump_format();

/// A delimiter as PigStorage takes it: one character, `\t`, `\x` and hexadecimal digits, or `\u` and decimal ones.
char parse_delimiter(std::string_view text);

}  // namespace trotter
