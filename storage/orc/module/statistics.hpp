#pragma once

#include <orc/Reader.hh>
#include <vector>

#include "storage/orc/module/file_plan.hpp"
#include "storage/table/block_filter.hpp"

namespace trotter::orc_files {

/// For each row group of a stripe, whether it may hold a row that the filter wants. It is empty if none may.
/// `columns` are the table's, and `groups` is 1 for a stripe that has no index.
std::vector<bool> wanted_groups(const orc::Reader& reader, const FilePlan& plan, size_t stripe, size_t groups,
                                const tables::BlockFilter& filter, std::span<const Field> columns);

}  // namespace trotter::orc_files
