#pragma once

#include "storage/table/serde/serde.hpp"

// Records for formats that store columns. Rows may yet be dealt to different files, so they wait for their block whole.

namespace trotter::tables {

/// A RecordEncoder. Each record is a size, and then the row as runtime/vector/row_codec.hpp encodes it.
Records row_records(const Batch& rows, Arena& arena);

/// Removes up to `most` rows from the start of such records, which must be padded. Text points into them.
Batch take_rows(std::string_view& records, std::span<const Type> types, size_t most, Arena& arena);

}  // namespace trotter::tables
