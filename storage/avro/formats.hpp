#pragma once

#include "storage/format/format.hpp"
#include "storage/table/table_format.hpp"

namespace trotter {

FormatEntry avro_storage_format();
FormatEntry piggybank_avro_storage_format();

namespace tables {
TableFormat avro_format();
}

}  // namespace trotter
