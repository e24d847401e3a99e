#include "storage/table/serde/serde.hpp"

#include "runtime/error.hpp"
#include "storage/scan/line_source.hpp"
#include "storage/table/serde/reading.hpp"
#include "storage/table/serde/serdes.hpp"
#include "udf/hive/types.hpp"

namespace trotter::tables {
namespace {

struct SerDeEntry {
  std::string_view name;
  std::unique_ptr<SerDe> (*make)(const FileLayout&, const Settings&);
};

constexpr SerDeEntry serdes[] = {
    {lazy_simple_serde, make_lazy_simple_serde},
    {"org.apache.hadoop.hive.serde2.MultiDelimitSerDe", make_multi_delimit_serde},
    {"org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe", make_multi_delimit_serde},
    {"org.apache.hadoop.hive.serde2.OpenCSVSerde", make_open_csv_serde},
    {"com.bizo.hive.serde.csv.CSVSerde", make_open_csv_serde},
    {"org.apache.hadoop.hive.serde2.RegexSerDe", make_regex_serde},
    {"org.apache.hadoop.hive.contrib.serde2.RegexSerDe", make_regex_serde},
    {"org.apache.hadoop.hive.serde2.JsonSerDe", make_json_serde},
    {"org.apache.hive.hcatalog.data.JsonSerDe", make_json_serde},
    {"org.apache.hcatalog.data.JsonSerDe", make_json_serde},
    {"org.openx.data.jsonserde.JsonSerDe", make_json_serde},
};

}  // namespace

void RowDecoder::decode_lines(std::string_view lines, const Placer& place, Worker& worker, Consumer& out) {
  const Arena::Scope scope{worker.scratch};
  const FieldIndex index{lines, std::nullopt, worker.scratch};
  push_batches(index.lines(), worker, out, [&](std::span<const Range> batch) {
    return decode(index.column(batch, 0, worker.scratch), place, worker.scratch);
  });
}

std::string_view SerDe::take_record(std::string_view& lines) const {
  return take_line(lines);
}

void require_flat_columns(const FileLayout& layout, std::string_view serde) {
  for (const Field& column : layout.columns) {
    if (column.type.is_nested()) {
      fail("{} cannot hold the column '{}', which is of type {}", serde, column.name, hive::type_name(column.type));
    }
  }
}

std::unique_ptr<SerDe> make_serde(const FileLayout& layout, const Settings& settings) {
  for (const auto& [name, make] : serdes) {
    if (name == layout.serde) {
      return make(layout, settings);
    }
  }
  throw Error{{.message = fmt::format("trotter does not have the SerDe {} for text", layout.serde),
               .hint = "it has LazySimpleSerDe, MultiDelimitSerDe, OpenCSVSerde, RegexSerDe and JsonSerDe, under their "
                       "whole class names"}};
}

}  // namespace trotter::tables
