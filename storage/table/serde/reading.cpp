#include "storage/table/serde/reading.hpp"

#include <algorithm>
#include <unordered_set>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/vector/builder.hpp"
#include "runtime/vector/sort_key.hpp"
#include "udf/hive/time_text.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::tables {
namespace {

/// A backslash keeps a comma in its item.
std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> items(1);
  for (size_t at = 0; at < list.size(); ++at) {
    if (list[at] == ',') {
      items.emplace_back();
    } else {
      at += list.substr(at).starts_with("\\,");
      items.back() += list[at];
    }
  }
  std::erase(items, "");
  return items;
}

}  // namespace

void push_batches(std::span<const Range> lines, Worker& worker, Consumer& out,
                  const std::function<Batch(std::span<const Range>)>& decode) {
  const size_t step = worker.execution.batch_rows;
  for (size_t start = 0; start < lines.size(); start += step) {
    const Arena::Scope scope{worker.scratch};
    if (const Batch batch = decode(lines.subspan(start, std::min(step, lines.size() - start))); batch.rows > 0) {
      out.push(batch);
    }
  }
}

Batch gather_columns(std::span<const size_t> positions, size_t rows, const std::function<Vector(size_t)>& column,
                     Arena& arena) {
  const auto columns = arena.allocate_span<Vector>(positions.size());
  std::ranges::transform(positions, columns.begin(), std::cref(column));
  return {columns, rows};
}

FieldGrid::FieldGrid(size_t width, size_t rows, bool ascii, Arena& arena)
    : width_{width},
      rows_{rows},
      ascii_{ascii},
      texts_{arena.allocate_zeroed<std::string_view>(width * rows)},
      nulls_{arena.allocate<uint8_t>(width * rows)} {
  std::fill_n(nulls_, width * rows, 1);
}

Vector FieldGrid::column(size_t position) const {
  const uint8_t* nulls = nulls_ + position * rows_;
  return {.type = Kind::bytes,
          .size = rows_,
          .data = texts_ + position * rows_,
          .nulls = std::memchr(nulls, 1, rows_) ? nulls : nullptr,
          .ascii = ascii_};
}

size_t width_of(std::span<const size_t> positions) {
  return positions.empty() ? 0 : std::ranges::max(positions) + 1;
}

LeafReader::LeafReader(const FileLayout& layout, const Settings& settings)
    : short_booleans_{settings.flag("hive.lazysimple.extended_boolean_literal", false)} {
  for (const std::string& format : split_list(find_property(layout.properties, "timestamp.formats").value_or(""))) {
    if (format == "millis") {
      reads_millis_ = true;
    } else {
      patterns_.emplace_back(format).require_parsable();
    }
    zone_ = default_zone(settings);
  }
}

Vector LeafReader::read(const Vector& fields, Type type, Arena& arena) const {
  if (type != Meaning::timestamp || (patterns_.empty() && !reads_millis_)) {
    return hive::from_file_text(fields, type, arena, short_booleans_);
  }
  VectorBuilder times{type, arena, fields.size};
  for (size_t row = 0; row < fields.size; ++row) {
    const std::optional<Int128> time = fields.is_null(row) ? std::nullopt : read_timestamp(fields.text(row));
    time ? times.append(*time) : times.append_null();
  }
  return times.finish();
}

std::optional<Int128> LeafReader::read_timestamp(std::string_view text) const {
  const auto on_clock = [&](int64_t millis) {
    return Int128{(hive::Wide{millis} + zone_offset(zone_, millis)) * 1'000'000};
  };
  for (const DatePattern& pattern : patterns_) {
    if (const auto parsed = pattern.parse(text, zone_)) {
      return on_clock(parsed->time.millis());
    }
  }
  if (reads_millis_) {
    if (const auto millis = parse_java<int64_t>(text.substr(0, text.find('.'))); millis && fits_datetime(*millis)) {
      return on_clock(*millis);
    }
  }
  return hive::parse_timestamp(text).transform([](hive::Wide nanoseconds) { return Int128{nanoseconds}; });
}

Vector map_vector(Type type, const Vector& ranges, const Vector& keys, const Vector& values, Arena& arena) {
  constexpr size_t most_searched = 16;
  const std::string_view* texts =
      keys.type.is_textual() ? keys.values<std::string_view>() : sort_keys(keys, arena).data();
  const auto maps = arena.allocate_span<Range>(ranges.size);
  auto* kept = arena.allocate<uint32_t>(keys.size);
  uint32_t count = 0;
  for (size_t row = 0; row < ranges.size; ++row) {
    const Range entries = ranges.range(row);
    const uint32_t start = count;
    std::unordered_set<std::string_view> seen;
    const auto is_new = [&](std::string_view key) {
      return entries.size > most_searched
                 ? seen.insert(key).second
                 : std::none_of(kept + start, kept + count, [&](uint32_t other) { return texts[other] == key; });
    };
    for (uint32_t entry = entries.start; entry < entries.end(); ++entry) {
      if (!keys.is_null(entry) && is_new(texts[entry])) {
        kept[count++] = entry;
      }
    }
    maps[row] = {start, count - start};
  }
  const Vector pairs = tuple_vector(type.element(), std::array{keys, values}, keys.size, arena);
  return ranged_vector(type, maps, ranges.nulls, count == keys.size ? pairs : take(pairs, {kept, count}, arena), arena);
}

}  // namespace trotter::tables
