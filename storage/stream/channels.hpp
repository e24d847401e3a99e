#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "storage/format/format.hpp"
#include "storage/write/ordered_sink.hpp"

// How rows travel to and from a command. Both functions throw Error for a format that cannot do that.

namespace trotter {

/// Writes each row as a line.
RowEncoder channel_encoder(const FormatUse& format, bool has_schema, const Settings& settings);

using ChannelScanner = std::function<std::unique_ptr<Source>(std::vector<InputFile>)>;
ChannelScanner channel_scanner(const FormatUse& format, std::vector<ScanField> fields, const Environment& environment);

}  // namespace trotter
