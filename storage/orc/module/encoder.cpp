#include "storage/orc/module/encoder.hpp"

#include <algorithm>

#include "runtime/time/java_clock.hpp"
#include "storage/orc/module/types.hpp"
#include "udf/hive/time_text.hpp"

namespace trotter::orc_files {
namespace {

template <class Slot, class Stored, class Convert = std::identity>
void copy_slots(const Vector& values, orc::DataBuffer<Stored>& to, Convert convert = {}) {
  std::transform(values.values<Slot>(), values.values<Slot>() + values.size, to.data(), convert);
}

template <class Slot, class Stored>
void copy_numbers(const Vector& values, orc::ColumnVectorBatch& batch) {
  copy_slots<Slot>(values, static_cast<Stored&>(batch).data);
}

void fill_decimals(orc::ColumnVectorBatch& batch, const Vector& values) {
  const auto fill = [&](auto& decimals, auto convert) {
    decimals.precision = values.type.precision();
    decimals.scale = values.type.scale();
    copy_slots<Int128>(values, decimals.values, convert);
  };
  if (values.type.precision() <= most_short_digits) {
    fill(static_cast<orc::Decimal64VectorBatch&>(batch), [](Int128 slot) { return static_cast<int64_t>(slot.value); });
  } else {
    fill(static_cast<orc::Decimal128VectorBatch&>(batch), [](Int128 slot) {
      return orc::Int128{static_cast<int64_t>(slot.value >> 64), static_cast<uint64_t>(slot.value)};
    });
  }
}

}  // namespace

void BatchFiller::fill(orc::ColumnVectorBatch& batch, const Vector& values) {
  batch.resize(values.size);
  batch.numElements = values.size;
  batch.hasNulls = values.nulls && std::memchr(values.nulls, 1, values.size) != nullptr;
  if (batch.hasNulls) {
    std::transform(values.nulls, values.nulls + values.size, batch.notNull.data(), std::logical_not{});
  } else {
    std::fill_n(batch.notNull.data(), values.size, 1);
  }
  switch (values.type.meaning()) {
    case Meaning::int8: return copy_numbers<int32_t, orc::ByteVectorBatch>(values, batch);
    case Meaning::int16: return copy_numbers<int32_t, orc::ShortVectorBatch>(values, batch);
    case Meaning::date:
      return copy_slots<int32_t>(values, static_cast<orc::LongVectorBatch&>(batch).data, days_to_java);
    case Meaning::timestamp: return fill_timestamps(static_cast<orc::TimestampVectorBatch&>(batch), values);
    case Meaning::decimal: return fill_decimals(batch, values);
    case Meaning::tagged_union: return fill_union(static_cast<orc::UnionVectorBatch&>(batch), values);
    default: break;
  }
  switch (values.type.kind()) {
    case Kind::boolean: return copy_numbers<bool, orc::ByteVectorBatch>(values, batch);
    case Kind::int32: return copy_numbers<int32_t, orc::IntVectorBatch>(values, batch);
    case Kind::int64: return copy_numbers<int64_t, orc::LongVectorBatch>(values, batch);
    case Kind::float32: return copy_numbers<float, orc::FloatVectorBatch>(values, batch);
    case Kind::float64: return copy_numbers<double, orc::DoubleVectorBatch>(values, batch);
    case Kind::string:
    case Kind::bytes: {
      auto& texts = static_cast<orc::StringVectorBatch&>(batch);
      copy_slots<std::string_view>(values, texts.length, [](std::string_view text) { return text.size(); });
      // The library's statistics pass over text at a null address.
      return copy_slots<std::string_view>(
          values, texts.data, [](std::string_view text) { return const_cast<char*>(text.empty() ? "" : text.data()); });
    }
    default: return fill_nested(batch, values);
  }
}

void BatchFiller::fill_nested(orc::ColumnVectorBatch& batch, const Vector& values) {
  if (values.type == Kind::tuple) {
    for (size_t i = 0; i < values.fields().size(); ++i) {
      fill(*static_cast<orc::StructVectorBatch&>(batch).fields[i], values.fields()[i]);
    }
    return;
  }
  const Vector compact = compact_ranges(values, arena);
  const auto fill_offsets = [&](orc::DataBuffer<int64_t>& offsets) {
    offsets[0] = 0;
    for (size_t row = 0; row < values.size; ++row) {
      offsets[row + 1] = offsets[row] + compact.range(row).size;
    }
  };
  if (values.type == Kind::map) {
    auto& maps = static_cast<orc::MapVectorBatch&>(batch);
    fill_offsets(maps.offsets);
    fill(*maps.keys, compact.elements().fields()[0]);
    fill(*maps.elements, compact.elements().fields()[1]);
  } else {
    auto& lists = static_cast<orc::ListVectorBatch&>(batch);
    fill_offsets(lists.offsets);
    fill(*lists.elements, compact.elements());
  }
}

/// The library writes a value of the first alternative for each null union, which no reader expects. Those are made to
/// come last, where they are never read. That needs a stripe to be one batch, with no index.
void BatchFiller::fill_union(orc::UnionVectorBatch& batch, const Vector& values) {
  std::vector<std::vector<uint32_t>> rows(batch.children.size());
  size_t nulls = 0;
  for (size_t row = 0; row < values.size; ++row) {
    const auto tag = values.is_null(row) ? 0 : values.fields()[0].values<int32_t>()[row];
    batch.tags[row] = tag;
    batch.offsets[row] = rows[tag].size();
    if (values.is_null(row)) {
      ++nulls;
    } else {
      rows[tag].push_back(row);
    }
  }
  rows[0].insert(rows[0].end(), nulls, no_row);
  for (size_t tag = 0; tag < rows.size(); ++tag) {
    fill(*batch.children[tag], take_or_null(values.fields()[tag + 1], rows[tag], arena));
  }
}

void BatchFiller::fill_timestamps(orc::TimestampVectorBatch& batch, const Vector& values) {
  for (size_t row = 0; row < values.size; ++row) {
    auto [seconds, nanos] = hive::split_seconds(values.is_null(row) ? 0 : values.values<Int128>()[row].value);
    if (seconds < first_gregorian_day * hive::seconds_per_day) {
      const int64_t day = floor_divide(seconds, hive::seconds_per_day);
      seconds += (days_to_java(day) - day) * hive::seconds_per_day;
    }
    batch.data[row] = seconds + hours_west * int64_t{3600};
    batch.nanoseconds[row] = nanos;
    met_lost_second |= batch.data[row] == -1 && nanos >= 1'000'000;
  }
}

}  // namespace trotter::orc_files
