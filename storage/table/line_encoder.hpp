#pragma once

#include "storage/table/serde/serde.hpp"

namespace trotter::tables {

/// The encoder of the layout's SerDe, in the layout's character set. Each record ends with LF.
RecordEncoder line_encoder(const FileLayout& layout, Unfit unfit, const Settings& settings);

}  // namespace trotter::tables
