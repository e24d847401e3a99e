#pragma once

#include <string_view>

namespace trotter {

/// Throws Error if a file that was found under `folder` is in a base or delta folder of a transactional Hive table.
/// Read as plain files, those would give deleted, aborted and repeated rows.
void refuse_transaction_files(std::string_view folder, std::string_view path);

}  // namespace trotter
