#pragma once

#include <functional>
#include <optional>

#include "runtime/time/zone.hpp"
#include "runtime/vector/vector.hpp"
#include "storage/avro/schema.hpp"

// Between the values that a file stores and those of a column, for types that do not nest.

namespace trotter::avro {

/// How a file's numbers stand for days and times.
struct Calendar {
  /// Nothing means the default zone of `settings`.
  std::optional<Zone> zone;
  /// If not, it is Julian before 1582, as Hive 2's is.
  bool proleptic = false;
  const Settings* settings = nullptr;

  [[nodiscard]] Zone find_zone() const { return zone ? *zone : default_zone(*settings); }
};

using Conversion = std::function<Vector(const Vector& values, Arena& arena)>;

/// From the plain values of `written`, where all text is `bytes`, to `wanted`. It is empty if there is no way.
/// The reader's logical type counts where the writer gave none.
Conversion read_leaf_as(const Schema& written, const Schema& reader, Type wanted, const Calendar& calendar);

/// The plain values that stand for a column's decimals, dates and times. Others are returned as they are.
Vector to_stored(const Vector& values, const Schema& schema, Zone zone, Arena& arena);
/// The kind of what `to_stored` gives.
Kind stored_kind(Type type);

}  // namespace trotter::avro
