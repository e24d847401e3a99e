#include "storage/parquet/module/leaf_type.hpp"

#include <arrow/util/float16.h>

#include <algorithm>
#include <bit>

#include "runtime/memory/bytes.hpp"
#include "storage/parquet/module/slots.hpp"
#include "storage/parquet/module/times.hpp"
#include "udf/hive/types.hpp"

namespace trotter::parquet {
namespace {

using Logical = pq::LogicalType::Type;
using Convert = decltype(LeafType::convert);

template <class Raw, class Change>
Convert each(Change change) {
  return [change](const void* raw, size_t count, void* out, Arena& /*arena*/) {
    std::transform(static_cast<const Raw*>(raw), static_cast<const Raw*>(raw) + count,
                   static_cast<std::invoke_result_t<Change, Raw>*>(out), change);
  };
}

template <class Raw>
Convert to_int128() {
  return each<Raw>([](Raw value) { return Int128{value}; });
}

/// The bytes are padded, and hold a big-endian number in two's complement.
Int128 decimal_digits(std::string_view bytes) {
  constexpr size_t most = sizeof(Int128);
  bytes.remove_prefix(bytes.size() - std::min(bytes.size(), most));
  const auto digits = static_cast<__int128>(reverse_bytes(load<unsigned __int128>(bytes.data())));
  return {bytes.empty() ? 0 : digits >> 8 * (most - bytes.size())};
}

void print_uuids(const void* raw, size_t count, void* out, Arena& arena) {
  constexpr size_t length = 36;
  for (size_t i = 0; i < count; ++i) {
    const char* bytes = static_cast<const std::string_view*>(raw)[i].data();
    const uint64_t high = std::byteswap(load<uint64_t>(bytes));
    const uint64_t low = std::byteswap(load<uint64_t>(bytes + 8));
    char* text = arena.allocate(length);
    fmt::format_to(text, "{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFFF,
                   low >> 48, low << 16 >> 16);
    static_cast<std::string_view*>(out)[i] = {text, length};
  }
}

Type integer_type(const pq::IntLogicalType& integer) {
  // An unsigned number needs the next wider type.
  switch (integer.bit_width() * (integer.is_signed() ? 1 : 2)) {
    case 8: return Type::of(Meaning::int8);
    case 16: return Type::of(Meaning::int16);
    case 32: return Kind::int32;
    case 64: return Kind::int64;
    default: return hive::decimal_type(20);
  }
}

Int128 timestamp(const ColumnClock& clock, int64_t millis, int64_t nanos) {
  return {static_cast<__int128>(clock.local(millis)) * nanos_per_milli + nanos};
}

template <int64_t UnitsPerMilli>
Convert from_units(const ColumnClock& clock) {
  return each<int64_t>([clock](int64_t units) {
    return timestamp(clock, floor_divide(units, UnitsPerMilli),
                     floor_remainder(units, UnitsPerMilli) * (nanos_per_milli / UnitsPerMilli));
  });
}

Convert to_timestamps(const pq::ColumnDescriptor& column, const ColumnClock& clock) {
  if (column.physical_type() == pq::Type::INT96) {
    return each<std::string_view>([clock](std::string_view bytes) {
      const auto [nanos, day] = load<Int96>(bytes.data());
      return timestamp(clock, (day - Int96::day_of_1970) * millis_per_day + floor_divide(nanos, nanos_per_milli),
                       floor_remainder(nanos, nanos_per_milli));
    });
  }
  switch (static_cast<const pq::TimestampLogicalType&>(*column.logical_type()).time_unit()) {
    case pq::LogicalType::TimeUnit::MILLIS: return from_units<1>(clock);
    case pq::LogicalType::TimeUnit::MICROS: return from_units<1000>(clock);
    default: return from_units<nanos_per_milli>(clock);
  }
}

Convert to_decimals(const pq::ColumnDescriptor& column) {
  switch (column.physical_type()) {
    case pq::Type::INT32: return to_int128<int32_t>();
    case pq::Type::INT64: return column.logical_type()->is_int() ? to_int128<uint64_t>() : to_int128<int64_t>();
    default: return each<std::string_view>([](std::string_view bytes) { return decimal_digits(bytes); });
  }
}

Type settled_type(const pq::ColumnDescriptor& column, Type wanted) {
  const Type natural = natural_type(column);
  const bool is_uuid = column.logical_type()->is_UUID();
  if (wanted == Meaning::binary && natural == Kind::string) {
    return wanted;
  }
  if (wanted == Kind::string && natural == Meaning::binary && !is_uuid) {
    return Kind::string;
  }
  return wanted == Meaning::date && column.logical_type()->is_none() && natural == Kind::int32 ? wanted : natural;
}

}  // namespace

size_t raw_width(pq::Type::type physical) {
  switch (physical) {
    case pq::Type::BOOLEAN: return sizeof(bool);
    case pq::Type::INT32:
    case pq::Type::FLOAT: return sizeof(int32_t);
    case pq::Type::INT64:
    case pq::Type::DOUBLE: return sizeof(int64_t);
    default: return sizeof(std::string_view);
  }
}

size_t plain_width(const pq::ColumnDescriptor& column) {
  switch (column.physical_type()) {
    case pq::Type::BOOLEAN:
    case pq::Type::BYTE_ARRAY: return 0;
    case pq::Type::INT96: return sizeof(Int96);
    case pq::Type::FIXED_LEN_BYTE_ARRAY: return column.type_length();
    default: return raw_width(column.physical_type());
  }
}

Type natural_type(const pq::ColumnDescriptor& column) {
  const pq::LogicalType& logical = *column.logical_type();
  switch (logical.type()) {
    case Logical::STRING:
    case Logical::ENUM:
    case Logical::JSON:
    case Logical::UUID: return Kind::string;
    case Logical::DATE: return Type::of(Meaning::date);
    case Logical::TIMESTAMP: return Type::of(Meaning::timestamp);
    case Logical::FLOAT16: return Kind::float32;
    case Logical::INT: return integer_type(static_cast<const pq::IntLogicalType&>(logical));
    case Logical::DECIMAL:
      if (column.type_precision() <= hive::max_precision) {
        return hive::decimal_type(column.type_precision(), column.type_scale());
      }
      break;
    default: break;
  }
  switch (column.physical_type()) {
    case pq::Type::BOOLEAN: return Kind::boolean;
    case pq::Type::INT32: return Kind::int32;
    case pq::Type::INT64: return Kind::int64;
    case pq::Type::INT96: return Type::of(Meaning::timestamp);
    case pq::Type::FLOAT: return Kind::float32;
    case pq::Type::DOUBLE: return Kind::float64;
    case pq::Type::BYTE_ARRAY:
    case pq::Type::FIXED_LEN_BYTE_ARRAY: return Type::of(Meaning::binary);
    default: reject("a column is of no known type");
  }
}

LeafType leaf_type(const pq::FileMetaData& footer, int leaf, Type wanted, const Settings& settings) {
  const pq::ColumnDescriptor& column = *footer.schema()->Column(leaf);
  const pq::LogicalType& logical = *column.logical_type();
  if (logical.is_decimal() && column.type_precision() > hive::max_precision && wanted != Meaning::binary) {
    reject(fmt::format("{} has decimals of more than {} digits", quote(column.name()), hive::max_precision));
  }
  LeafType made{settled_type(column, wanted)};
  if (made.type == Meaning::timestamp) {
    const ColumnClock clock{footer, column, settings};
    made.convert = to_timestamps(column, clock);
    made.keeps_order = clock.keeps_order() && column.physical_type() != pq::Type::INT96;
  } else if (made.type == Meaning::decimal) {
    made.convert = to_decimals(column);
  } else if (made.type == Meaning::date && has_java_calendar(footer, false, settings)) {
    made.convert = each<int32_t>([](int32_t days) { return static_cast<int32_t>(days_from_java(days)); });
  } else if (made.type == Kind::int64 && column.physical_type() == pq::Type::INT32) {
    made.convert = each<uint32_t>([](uint32_t value) { return int64_t{value}; });
  } else if (made.type == Kind::string && logical.is_UUID()) {
    made.convert = print_uuids;
  } else if (logical.is_float16()) {
    made.convert = each<std::string_view>(
        [](std::string_view bytes) { return arrow::util::Float16::FromBits(load<uint16_t>(bytes.data())).ToFloat(); });
  }
  return made;
}

}  // namespace trotter::parquet
