#include "storage/parquet/module/group_ranges.hpp"

#include <parquet/statistics.h>

#include "runtime/text/utf8.hpp"
#include "storage/parquet/module/leaf_type.hpp"
#include "storage/table/conditions.hpp"
#include "udf/hive/cast.hpp"

namespace trotter::parquet {
namespace {

/// Null if the bytes are no value of the column.
Value bound(std::string_view encoded, const pq::ColumnDescriptor& column, const LeafType& leaf,
            const hive::Cast& cast) {
  const pq::Type::type physical = column.physical_type();
  const bool is_valid = physical == pq::Type::BYTE_ARRAY
                            ? leaf.type != Kind::string || utf8::is_valid(encoded)
                            : physical != pq::Type::BOOLEAN && encoded.size() == plain_width(column);
  if (!is_valid) {
    return {};
  }
  Arena arena;
  const std::string_view padded = arena.copy(encoded);
  const void* slot = raw_width(physical) == sizeof padded ? static_cast<const void*>(&padded) : padded.data();
  if (leaf.convert) {
    char* const converted = arena.allocate(leaf.type.width());
    leaf.convert(slot, 1, converted, arena);
    slot = converted;
  }
  return {cast({.type = leaf.type, .size = 1, .data = slot}, arena), 0};
}

}  // namespace

std::vector<tables::ValueRange> group_ranges(const pq::FileMetaData& footer, const Shape* column, Type wanted,
                                             const Environment& environment) {
  std::vector<tables::ValueRange> ranges(footer.num_row_groups(), {.may_have_values = column != nullptr});
  if (column == nullptr || column->form != Shape::Form::leaf) {
    return ranges;
  }
  const LeafType leaf = leaf_type(footer, column->leaf, wanted, environment.settings);
  // Any other cast may make nulls, as well as change the order.
  if (!tables::cast_keeps_order(leaf.type, wanted)) {
    return ranges;
  }
  const hive::Cast cast = hive::bind_cast(leaf.type, wanted, &environment);
  const pq::ColumnDescriptor& stored = *footer.schema()->Column(column->leaf);
  for (int group = 0; tables::ValueRange& range : ranges) {
    const auto chunk = footer.RowGroup(group++)->ColumnChunk(column->leaf);
    // The library gives none if their writer is known to have got them wrong.
    const auto statistics = chunk->encoded_statistics();
    if (!statistics) {
      continue;
    }
    if (statistics->has_null_count) {
      range.may_have_nulls = statistics->null_count != 0;
      range.may_have_values = statistics->null_count != chunk->num_values();
    }
    if (statistics->has_min && statistics->has_max && leaf.keeps_order) {
      range.least = bound(statistics->min(), stored, leaf, cast);
      range.greatest = bound(statistics->max(), stored, leaf, cast);
    }
  }
  return ranges;
}

}  // namespace trotter::parquet
