#include "storage/parquet/module/times.hpp"

#include <parquet/schema.h>

namespace trotter::parquet {
namespace {

/// If not, they are what a clock showed.
bool holds_instants(const pq::FileMetaData& footer, const pq::ColumnDescriptor& column, const Settings& settings) {
  if (column.physical_type() != pq::Type::INT96) {
    return static_cast<const pq::TimestampLogicalType&>(*column.logical_type()).is_adjusted_to_utc();
  }
  return footer.created_by().starts_with("parquet-mr") || property(footer, zone_property) ||
         !settings.flag("hive.parquet.timestamp.skip.conversion", true);
}

}  // namespace

bool has_java_calendar(const pq::FileMetaData& footer, bool is_int96, const Settings& settings) {
  if (const auto version = property(footer, "org.apache.spark.version")) {
    // Spark changed calendars in 3.0, and for INT96 in 3.1. It marks the files that it still writes in the old one.
    const std::string_view changed = is_int96 ? "3.1" : "3.0";
    return *version < changed ||
           property(footer, is_int96 ? "org.apache.spark.legacyINT96" : "org.apache.spark.legacyDateTime");
  }
  if (const auto proleptic = property(footer, proleptic_property)) {
    return *proleptic != "true";
  }
  const std::string& schema = footer.schema()->name();
  return footer.created_by().starts_with("parquet-mr") && (schema == "hive_schema" || schema == "spark_schema") &&
         !settings.flag("hive.parquet.date.proleptic.gregorian.default", false);
}

ColumnClock::ColumnClock(const pq::FileMetaData& footer, const pq::ColumnDescriptor& column, const Settings& settings) {
  if (!holds_instants(footer, column, settings)) {
    return;
  }
  const auto recorded = property(footer, zone_property);
  try {
    zone_ = recorded ? require_java_zone(*recorded == "Z" ? "UTC" : *recorded) : utc_zone;
  } catch (const Error& unknown) {
    reject(unknown.what());
  }
  zone_ = recorded ? zone_ : default_zone(settings);
  if (has_java_calendar(footer, column.physical_type() == pq::Type::INT96, settings)) {
    java_.emplace(zone_);
  }
}

}  // namespace trotter::parquet
