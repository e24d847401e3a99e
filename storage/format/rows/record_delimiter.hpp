#pragma once

#include <optional>
#include <string>

#include "runtime/environment.hpp"
#include "storage/scan/line_source.hpp"

// Hadoop's `textinputformat.record.delimiter`: text that ends records in place of line breaks.

namespace trotter {

/// With its escapes read, or nothing if it is not set.
std::optional<std::string> record_delimiter(const Settings& settings);

/// Throws Error if records are set to end in anything but a line break.
void require_line_records(const Settings& settings);

/// Records that end in `ending`, cut into fields as DelimitedParser cuts lines. If there is a `tag`, what it gives for
/// a file comes first in each row.
LineFormat delimited_records(std::string ending, std::optional<char> delimiter, std::vector<ScanField> fields,
                             std::function<std::string(const InputFile&)> tag);

}  // namespace trotter
