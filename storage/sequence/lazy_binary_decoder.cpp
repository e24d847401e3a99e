// Cells are cut a level at a time for a whole batch, so that each leaf is read as one vector.

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/vector/builder.hpp"
#include "storage/sequence/encoding.hpp"
#include "storage/sequence/lazy_binary.hpp"
#include "udf/hive/decimal.hpp"
#include "udf/hive/types.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::sequence {
namespace {

using hive::Wide;

template <class Integer>
Integer take_within(Cursor& bytes, Integer least, Integer most) {
  const int64_t value = bytes.take_vint();
  if (value < least || value > most) {
    reject("a number is out of range");
  }
  return static_cast<Integer>(value);
}

int32_t take_int(Cursor& bytes) {
  return take_within(bytes, INT32_MIN, INT32_MAX);
}

struct Instant {
  int64_t seconds;
  int64_t nanoseconds;
};

Instant take_instant(Cursor& bytes) {
  const auto first = bytes.take_fixed<uint32_t>();
  if ((first & timestamp_continues) == 0) {
    return {first, 0};
  }
  // A negative fraction says that the seconds have more bits.
  const int32_t fraction = take_within(bytes, -1'000'000'000, 999'999'999);
  const int64_t high = fraction < 0 ? take_within(bytes, -1000, 1000) : 0;
  return {high << 31 | (first ^ timestamp_continues), reverse_nine_digits(fraction < 0 ? ~fraction : fraction)};
}

hive::Decimal take_decimal(Cursor& bytes) {
  const int scale = take_within(bytes, 0, hive::max_precision);
  const std::string_view digits = bytes.take_text();
  if (digits.empty() || digits.size() > sizeof(Wide)) {
    reject("a decimal has too many or too few digits");
  }
  const Wide value = read_digits(digits).value_or(0);
  if (!hive::fits(value, hive::max_precision)) {
    reject("a decimal has too many digits");
  }
  return {value, scale};
}

/// The cell of a value that lies within another.
std::string_view take_member(Cursor& bytes, Type type) {
  if (type.is_nested() || type.is_textual()) {
    return type.is_nested() ? bytes.take(bytes.take_fixed<uint32_t>()) : bytes.take_text();
  }
  const char* start = bytes.rest().data();
  if (type == Meaning::decimal) {
    take_decimal(bytes);
  } else if (type == Meaning::timestamp) {
    take_instant(bytes);
  } else if (type == Meaning::int8 || type == Meaning::int16) {
    bytes.take(type == Meaning::int8 ? 1 : 2);
  } else if (type == Kind::int32 || type == Kind::int64) {
    bytes.take_vint();
  } else {
    bytes.take(type.width());
  }
  return {start, bytes.rest().data()};
}

void add_member(Cursor& bytes, bool present, Type type, VectorBuilder& cells) {
  present ? cells.append(take_member(bytes, type)) : cells.append_null();
}

template <class Slot, class Take>
Vector read_each(const Vector& cells, Type type, Arena& arena, Take take) {
  auto* values = arena.allocate<Slot>(cells.size);
  for (size_t row = 0; row < cells.size; ++row) {
    Cursor bytes{cells.text(row)};
    values[row] = cells.is_null(row) ? Slot{} : static_cast<Slot>(take(bytes));
    bytes.expect_end();
  }
  return {.type = type, .size = cells.size, .data = values, .nulls = cells.nulls};
}

template <class Stored, class Slot = Stored>
Vector read_fixed(const Vector& cells, Type type, Arena& arena) {
  return read_each<Slot>(cells, type, arena, [](Cursor& bytes) { return bytes.take_fixed<Stored>(); });
}

/// One that is too large for the column is null.
Vector read_decimals(const Vector& cells, Type type, Arena& arena) {
  VectorBuilder values{type, arena, cells.size};
  for (size_t row = 0; row < cells.size; ++row) {
    Cursor bytes{cells.text(row)};
    const auto digits = cells.is_null(row) ? std::nullopt : hive::rescale(take_decimal(bytes), type.scale());
    bytes.expect_end();
    digits&& hive::fits(*digits, type.precision()) ? values.append(Int128{*digits}) : values.append_null();
  }
  return values.finish();
}

class BinaryDecoder {
 public:
  BinaryDecoder(std::vector<Field> columns, JavaClock clock) : columns_{std::move(columns)}, clock_{clock} {}

  Vector operator()(const Vector& cells, size_t position, Arena& arena) const {
    const auto& [name, type] = columns_[position];
    auto* nulls = arena.allocate<uint8_t>(cells.size);
    auto* texts = arena.allocate<std::string_view>(cells.size);
    const bool is_string = hive::is_plain(type, Kind::string);
    uint8_t any = 0;
    for (size_t row = 0; row < cells.size; ++row) {
      const std::string_view cell = cells.text(row);
      any |= nulls[row] = cell.empty();
      texts[row] = is_string && cell == empty_string_cell ? cell.substr(1) : cell;
    }
    try {
      return read({.type = Kind::bytes,
                   .size = cells.size,
                   .data = texts,
                   .nulls = any ? nulls : nullptr,
                   .ascii = cells.ascii},
                  type, arena);
    } catch (const Malformed&) {
      reject(fmt::format("the column '{}' is corrupt, or was not written as {} by LazyBinaryColumnarSerDe", name,
                         hive::type_name(type)));
    }
  }

 private:
  Vector read(const Vector& cells, Type type, Arena& arena) const {
    switch (type.meaning()) {
      case Meaning::null: return null_vector(type, cells.size, arena);
      case Meaning::int8: return read_fixed<int8_t, int32_t>(cells, type, arena);
      case Meaning::int16: return read_fixed<int16_t, int32_t>(cells, type, arena);
      case Meaning::decimal: return read_decimals(cells, type, arena);
      case Meaning::binary: return {.type = type, .size = cells.size, .data = cells.data, .nulls = cells.nulls};
      case Meaning::tagged_union: return read_unions(cells, type, arena);
      case Meaning::date:
        return read_each<int32_t>(cells, type, arena, [](Cursor& bytes) {
          return days_from_java(take_within(bytes, -max_year * 365, max_year * 365));
        });
      case Meaning::timestamp:
        return read_each<Int128>(cells, type, arena, [this](Cursor& bytes) {
          const auto [seconds, nanoseconds] = take_instant(bytes);
          return Int128{Wide{clock_.local(seconds * millis_per_second)} * 1'000'000 + nanoseconds};
        });
      default: break;
    }
    switch (type.kind()) {
      case Kind::boolean: return read_fixed<int8_t, bool>(cells, type, arena);
      case Kind::int32: return read_each<int32_t>(cells, type, arena, [](Cursor& bytes) { return take_int(bytes); });
      case Kind::int64: return read_each<int64_t>(cells, type, arena, [](Cursor& bytes) { return bytes.take_vint(); });
      case Kind::float32: return read_fixed<int32_t>(cells, type, arena);
      case Kind::float64: return read_fixed<int64_t>(cells, type, arena);
      case Kind::string: return hive::from_file_text(cells, type, arena);
      case Kind::tuple: return read_structs(cells, type, arena);
      case Kind::list:
      case Kind::map: return read_collections(cells, type, arena);
      default: internal_error("a column of an RCFile has a type that no table can have");
    }
  }

  static std::vector<VectorBuilder> cell_builders(size_t count, size_t rows, Arena& arena) {
    std::vector<VectorBuilder> builders;
    builders.reserve(count);
    while (builders.size() < count) {
      builders.emplace_back(Kind::bytes, arena, rows);
    }
    return builders;
  }

  Vector make_tuples(const Vector& cells, Type type, std::span<const VectorBuilder> members, Arena& arena) const {
    const auto fields = arena.allocate_span<Vector>(members.size());
    for (size_t i = 0; i < members.size(); ++i) {
      fields[i] = read(members[i].finish(), type.fields()[i].type, arena);
    }
    return with_nulls(tuple_vector(type, fields, cells.size, arena), cells.nulls, arena);
  }

  /// A byte of bits comes before each eight fields. Missing fields are null, and extra ones are ignored.
  Vector read_structs(const Vector& cells, Type type, Arena& arena) const {
    std::vector<VectorBuilder> members = cell_builders(type.fields().size(), cells.size, arena);
    for (size_t row = 0; row < cells.size; ++row) {
      Cursor bytes{cells.text(row)};
      unsigned bits = 0;
      for (size_t i = 0; i < members.size(); ++i, bits >>= 1) {
        if (i % 8 == 0 && !bytes.empty()) {
          bits = bytes.take_fixed<uint8_t>();
        }
        add_member(bytes, (bits & 1) != 0, type.fields()[i].type, members[i]);
      }
    }
    return make_tuples(cells, type, members, arena);
  }

  /// A tag, and then the value unless that is null.
  Vector read_unions(const Vector& cells, Type type, Arena& arena) const {
    std::vector<VectorBuilder> members = cell_builders(type.fields().size(), cells.size, arena);
    for (size_t row = 0; row < cells.size; ++row) {
      Cursor bytes{cells.text(row)};
      const size_t chosen = bytes.empty() ? 0 : static_cast<uint8_t>(bytes.rest()[0]) + 1;
      if (!cells.is_null(row) && (chosen == 0 || chosen >= members.size())) {
        reject("a union has no such tag");
      }
      for (size_t i = 0; i < members.size(); ++i) {
        add_member(bytes, (i == 0 || i == chosen) && !bytes.empty(), type.fields()[i].type, members[i]);
      }
      bytes.expect_end();
    }
    return make_tuples(cells, type, members, arena);
  }

  /// A count, the bits of all members, and the members. A map has two for each entry.
  Vector read_collections(const Vector& cells, Type type, Arena& arena) const {
    const std::span<const Field> parts = type == Kind::map ? type.element().fields() : type.fields();
    std::vector<VectorBuilder> members = cell_builders(parts.size(), cells.size, arena);
    const auto ranges = arena.allocate_span<Range>(cells.size);
    for (size_t row = 0; row < cells.size; ++row) {
      Cursor bytes{cells.text(row)};
      const size_t count = cells.is_null(row) ? 0 : take_within(bytes, 0, INT32_MAX);
      const std::string_view bits = bytes.take((count * parts.size() + 7) / 8);
      ranges[row] = {static_cast<uint32_t>(members[0].size()), static_cast<uint32_t>(count)};
      for (size_t bit = 0; bit < count * parts.size(); ++bit) {
        const size_t part = bit & (parts.size() - 1);
        add_member(bytes, (bits[bit / 8] >> bit % 8 & 1) != 0, parts[part].type, members[part]);
      }
      bytes.expect_end();
    }
    const Vector firsts = read(members[0].finish(), parts[0].type, arena);
    if (type == Kind::list) {
      return ranged_vector(type, ranges, cells.nulls, firsts, arena);
    }
    return tables::map_vector(type, {.type = type, .size = cells.size, .data = ranges.data(), .nulls = cells.nulls},
                              firsts, read(members[1].finish(), parts[1].type, arena), arena);
  }

  std::vector<Field> columns_;
  JavaClock clock_;
};

}  // namespace

std::optional<Wide> read_digits(std::string_view bytes) {
  Wide value = !bytes.empty() && static_cast<int8_t>(bytes[0]) < 0 ? -1 : 0;
  for (const char byte : bytes) {
    if (value << 8 >> 8 != value) {
      return std::nullopt;
    }
    value = value << 8 | static_cast<uint8_t>(byte);
  }
  return value;
}

tables::CellCodec make_binary_decoder(std::vector<Field> columns, JavaClock clock) {
  return BinaryDecoder{std::move(columns), clock};
}

}  // namespace trotter::sequence
