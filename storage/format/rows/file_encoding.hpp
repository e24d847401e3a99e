#pragma once

#include <optional>
#include <string>

#include "storage/scan/line_source.hpp"
#include "storage/write/folder_sink.hpp"

// `trotter.encoding`, which names the encoding of the text files that LOAD reads and STORE writes, and
// `trotter.encoding.output`, which names another for STORE. These throw Error for one that cannot be used.

namespace trotter {

/// These give nothing for UTF-8.
std::optional<std::string> load_encoding(const Settings& settings);
std::optional<std::string> store_encoding(const Settings& settings);

/// Makes the parser see UTF-8.
std::unique_ptr<LineParser> decoding(std::unique_ptr<LineParser> parser, Worker& worker);

/// Converts the format's rows and header. A character that the encoding lacks fails the job.
FolderFormat encoding(FolderFormat format, const Settings& settings);
/// The same for whole lines of UTF-8.
std::string encode_lines(std::string_view text, const std::string& charset);

}  // namespace trotter
