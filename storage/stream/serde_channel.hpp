#pragma once

#include <span>
#include <string_view>

#include "storage/stream/channels.hpp"
#include "storage/table/layout.hpp"

// Rows that travel to and from a command through one of Hive's SerDes.

namespace trotter {

constexpr std::string_view serde_channel_name = "hive:serde";

/// The format of a channel with the layout's columns, SerDe and properties. Its fields come in their own types.
FormatUse serde_channel(const tables::FileLayout& layout);

/// Whether a record's tabs, line breaks and backslashes travel as `\t`, `\n`, `\r` and `\\`, and its `\001` as a tab.
bool escapes_records(const Settings& settings);

// The work of `channel_encoder` and `channel_scanner` for such a format.
RowEncoder serde_encoder(const FormatUse& format, const Settings& settings);
ChannelScanner serde_scanner(const FormatUse& format, std::span<const ScanField> fields, const Settings& settings);

}  // namespace trotter
