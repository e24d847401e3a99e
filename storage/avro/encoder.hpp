#pragma once

#include "runtime/time/zone.hpp"
#include "storage/avro/schema.hpp"
#include "storage/table/serde/serde.hpp"

namespace trotter::avro {

/// Records are written with their sizes before them, so that they can be counted and cut into blocks.
using RecordSize = uint32_t;

/// A record for each of `values`, whose tuples match the schema's records by position. Timestamps are on the clock of
/// `zone`. Throws Error if a value does not fit the schema or, even with no rows, if its type cannot.
tables::Records encode_records(const Schema& schema, const Vector& values, Zone zone, Arena& arena);

/// The columns as one vector of tuples.
Vector as_tuples(const Batch& rows, Type type);

}  // namespace trotter::avro
