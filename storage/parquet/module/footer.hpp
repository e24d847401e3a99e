#pragma once

#include <parquet/metadata.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/file_system.hpp"
#include "storage/parquet/module/library.hpp"

namespace trotter::parquet {

/// Starts and ends every file.
constexpr std::string_view magic = "PAR1";

/// Any thread may use it.
using Footer = std::shared_ptr<const pq::FileMetaData>;

/// Rejects a file that is not Parquet, is cut short, or whose counts of rows disagree.
Footer read_footer(ReadableFile& file, uint64_t size);

/// One of the properties that a writer may add to its files.
std::optional<std::string> property(const pq::FileMetaData& footer, std::string_view key);

/// Fills `into`, or rejects the file.
void read_exactly(ReadableFile& file, uint64_t offset, std::span<char> into);

}  // namespace trotter::parquet
