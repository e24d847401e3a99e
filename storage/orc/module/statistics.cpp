#include "storage/orc/module/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/text/utf8.hpp"
#include "runtime/time/java_clock.hpp"
#include "storage/table/conditions.hpp"
#include "udf/hive/time_text.hpp"
#include "udf/hive/types.hpp"

namespace trotter::orc_files {
namespace {

using Bounds = std::pair<Value, Value>;

/// Null unless they are of that class, and have both bounds.
template <class Typed>
const Typed* bounded(const orc::ColumnStatistics& statistics) {
  const auto* typed = dynamic_cast<const Typed*>(&statistics);
  return typed && typed->hasMinimum() && typed->hasMaximum() ? typed : nullptr;
}

template <class Typed, class Make>
Bounds bounds_by(const orc::ColumnStatistics& statistics, const Make& make) {
  const Typed* typed = bounded<Typed>(statistics);
  return typed ? Bounds{make(typed->getMinimum()), make(typed->getMaximum())} : Bounds{};
}

Value cast_value(const Value& value, Type to) {
  Arena arena;
  return value.is_null() ? value : Value{hive::bind_cast(value.type(), to)(value.repeat(1, arena), arena), 0};
}

/// Writers differ on the zone of these bounds, so each is moved out by more than zones can differ.
Bounds timestamp_bounds(const orc::ColumnStatistics& statistics, Type type) {
  constexpr int64_t slack = 2 * millis_per_day;
  const auto* times = bounded<orc::TimestampColumnStatistics>(statistics);
  if (!times || times->getMinimum() < first_gregorian_day * millis_per_day + slack) {
    return {};
  }
  const auto at = [&](hive::Wide millis) { return Value::of(type, Int128{millis * 1'000'000}); };
  return {at(hive::Wide{times->getMinimum()} - slack), at(hive::Wide{times->getMaximum()} + slack)};
}

/// In the file's own type.
Bounds bounds_of(const orc::ColumnStatistics& statistics, Type type, const orc::Reader& reader, bool is_julian) {
  switch (type.meaning()) {
    case Meaning::date:
      return bounds_by<orc::DateColumnStatistics>(statistics, [&](int32_t days) {
        return Value::of(type, static_cast<int32_t>(is_julian ? days_from_java(days) : days));
      });
    case Meaning::timestamp: return timestamp_bounds(statistics, type);
    case Meaning::decimal:
      // That version recorded wrong bounds for decimals.
      if (reader.getWriterId() == orc::ORC_JAVA_WRITER && reader.getWriterVersion() == orc::WriterVersion_ORC_135) {
        return {};
      }
      return bounds_by<orc::DecimalColumnStatistics>(statistics, [&](const orc::Decimal& number) {
        return number.scale >= 0 && number.scale <= hive::max_precision
                   ? cast_value(Value::text(number.toString()), type)
                   : Value{};
      });
    // Its bounds are padded, and so in another order.
    case Meaning::fixed_char: return {};
    default: break;
  }
  switch (type.kind()) {
    case Kind::int32:
    case Kind::int64:
      return bounds_by<orc::IntegerColumnStatistics>(statistics, [&](int64_t number) {
        return type == Kind::int32 ? Value::of(type, static_cast<int32_t>(number)) : Value::of(type, number);
      });
    case Kind::float32:
    case Kind::float64: {
      // A NaN can hide other values from the bounds, and shows only in the sum.
      const auto* numbers = bounded<orc::DoubleColumnStatistics>(statistics);
      if (!numbers || !numbers->hasSum() || std::isnan(numbers->getSum())) {
        return {};
      }
      return bounds_by<orc::DoubleColumnStatistics>(statistics, [&](double number) {
        return type == Kind::float32 ? Value::of(type, static_cast<float>(number)) : Value::of(type, number);
      });
    }
    case Kind::string:
      return bounds_by<orc::StringColumnStatistics>(
          statistics, [&](std::string_view text) { return utf8::is_valid(text) ? Value::of(type, text) : Value{}; });
    default: return {};
  }
}

/// Null if the library cannot give them, as for old timestamps in a zone that only Java has a name for.
std::unique_ptr<orc::StripeStatistics> stripe_statistics(const orc::Reader& reader, size_t stripe) {
  try {
    return reader.getStripeStatistics(stripe, false);
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

}  // namespace

std::vector<bool> wanted_groups(const orc::Reader& reader, const FilePlan& plan, size_t stripe, size_t groups,
                                const tables::BlockFilter& filter, std::span<const Field> columns) {
  if (filter.positions().empty() || !reader.hasCorrectStatistics() ||
      reader.getNumberOfStripeStatistics() != reader.getNumberOfStripes()) {
    return std::vector(groups, true);
  }
  const uint64_t all_rows = plan.stripes[stripe].rows;
  // `find` gives the statistics of a column's id, or null.
  const auto range_in = [&](size_t position, uint64_t rows, const auto& find) -> tables::ValueRange {
    const std::optional<size_t> child = plan.children[position];
    if (!child) {
      return {.may_have_values = false};
    }
    const Type stored = plan.columns[*child].type;
    const Type type = columns[position].type;
    const orc::ColumnStatistics* root = find(0);
    const orc::ColumnStatistics* known = find(reader.getType().getSubtype(*child)->getColumnId());
    if (!root || root->getNumberOfValues() != rows || !known || stored.is_nested() ||
        !tables::cast_keeps_order(stored, type)) {
      return {};
    }
    const auto [least, greatest] = bounds_of(*known, stored, reader, plan.is_julian);
    return {cast_value(least, type), cast_value(greatest, type), known->getNumberOfValues() > 0,
            known->getNumberOfValues() != rows};
  };

  auto statistics = stripe_statistics(reader, stripe);
  if (!statistics || statistics->getNumberOfColumns() != reader.getType().getMaximumColumnId() + 1) {
    return std::vector(groups, true);
  }
  const auto whole = [&](size_t /*block*/, size_t position) {
    return range_in(position, all_rows, [&](uint32_t id) { return statistics->getColumnStatistics(id); });
  };
  if (!filter.wanted(1, whole)[0]) {
    return {};
  }
  if (groups == 1) {
    return {true};
  }
  statistics = reader.getStripeStatistics(stripe, true);
  const uint64_t stride = reader.getRowIndexStride();
  return filter.wanted(groups, [&](size_t group, size_t position) {
    return range_in(position, std::min(stride, all_rows - group * stride), [&](uint32_t id) {
      return statistics->getNumberOfRowIndexStats(id) == groups ? statistics->getRowIndexStatistics(id, group)
                                                                : nullptr;
    });
  });
}

}  // namespace trotter::orc_files
