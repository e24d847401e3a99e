#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "storage/sequence/encoding.hpp"
#include "storage/sequence/lazy_binary.hpp"
#include "storage/table/serde/printing.hpp"
#include "udf/hive/decimal.hpp"
#include "udf/hive/types.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::sequence {
namespace {

using hive::Wide;

/// `put` writes one value, of which a decimal is the longest, and returns its end.
template <class Slot, class Put>
Vector write_each(const Vector& values, Arena& arena, Put put) {
  constexpr size_t longest_leaf = 2 + sizeof(Wide);
  auto* cells = arena.allocate<std::string_view>(values.size);
  char* to = arena.allocate(values.size * longest_leaf + longest_vint);
  for (size_t row = 0; row < values.size; ++row) {
    char* const start = to;
    to = values.is_null(row) ? to : put(to, load<Slot>(values.values<char>() + row * sizeof(Slot)));
    cells[row] = {start, to};
  }
  arena.trim(to);
  return {.type = Kind::bytes, .size = values.size, .data = cells, .nulls = values.nulls};
}

template <class Stored, class Slot = Stored>
Vector write_fixed(const Vector& values, Arena& arena) {
  return write_each<Slot>(values, arena,
                          [](char* to, Slot value) { return put_fixed(to, static_cast<Stored>(value)); });
}

/// The scale, the size of the digits, which takes one byte, and the digits.
char* put_decimal(char* to, hive::Decimal value) {
  const auto [digits, scale] = hive::without_trailing_zeros(value);
  char* const size = put_vint(to, scale);
  char* const end = put_digits(size + 1, digits);
  *size = static_cast<char>(end - size - 1);
  return end;
}

char* put_timestamp(char* to, Wide local, const JavaClock& clock) {
  constexpr int64_t per_second = 1'000'000'000;
  const auto nanoseconds = static_cast<int64_t>((local % per_second + per_second) % per_second);
  const int64_t seconds =
      floor_divide(clock.instant(static_cast<int64_t>((local - nanoseconds) / 1'000'000)), millis_per_second);
  const int64_t high = seconds >> 31;
  const uint32_t low = static_cast<uint32_t>(seconds) & ~timestamp_continues;
  if (high == 0 && nanoseconds == 0) {
    return put_fixed(to, low);
  }
  to = put_fixed(to, low | timestamp_continues);
  const int64_t fraction = reverse_nine_digits(nanoseconds);
  return high == 0 ? put_vint(to, fraction) : put_vint(put_vint(to, ~fraction), high);
}

void append_member(const Vector& cells, size_t row, Type type, ByteBuffer& out) {
  if (cells.is_null(row)) {
    return;
  }
  if (type.is_nested()) {
    append_size(cells.text(row).size(), out);
  } else if (type.is_textual()) {
    append_vint(std::ssize(cells.text(row)), out);
  }
  out.append(cells.text(row));
}

/// Appends a bit for each of `count` members, which is set if it is not null.
template <class IsNull>
void append_bits(size_t count, ByteBuffer& out, IsNull is_null) {
  for (size_t first = 0; first < count; first += 8) {
    unsigned bits = 0;
    for (size_t i = first; i < std::min(count, first + 8); ++i) {
      bits |= static_cast<unsigned>(!is_null(i)) << (i - first);
    }
    out.append(static_cast<char>(bits));
  }
}

class BinaryEncoder {
 public:
  BinaryEncoder(std::vector<Field> columns, JavaClock clock, tables::Unfit unfit)
      : columns_{std::move(columns)}, clock_{clock}, objector_{unfit} {}

  Vector operator()(const Vector& values, size_t position, Arena& arena) {
    Vector cells = write(values, arena);
    if (values.type.is_textual()) {
      const auto& [name, type] = columns_[position];
      const std::string_view empty = hive::is_plain(type, Kind::string) ? arena.copy(empty_string_cell) : "";
      auto* texts = arena.allocate<std::string_view>(cells.size);
      for (size_t row = 0; row < cells.size; ++row) {
        texts[row] = cells.text(row);
        if (texts[row].empty() && !cells.is_null(row)) {
          if (empty.empty()) {
            objector_.object(name, "", "nothing, which this SerDe stores as NULL",
                             "make the column a STRING, or use ColumnarSerDe or another format");
          }
          texts[row] = empty;
        }
      }
      cells.data = texts;
    }
    cells.nulls = nullptr;
    return cells;
  }

 private:
  /// The cells are null where the values are.
  Vector write(const Vector& values, Arena& arena) {
    const Type type = values.type;
    switch (type.meaning()) {
      case Meaning::int8: return write_fixed<int8_t, int32_t>(values, arena);
      case Meaning::int16: return write_fixed<int16_t, int32_t>(values, arena);
      case Meaning::fixed_char: return hive::to_file_text(values, arena);
      case Meaning::date:
        return write_each<int32_t>(values, arena,
                                   [](char* to, int32_t days) { return put_vint(to, days_to_java(days)); });
      case Meaning::timestamp:
        return write_each<Int128>(values, arena,
                                  [this](char* to, Int128 time) { return put_timestamp(to, time.value, clock_); });
      case Meaning::decimal:
        return write_each<Int128>(values, arena, [scale = type.scale()](char* to, Int128 digits) {
          return put_decimal(to, {digits.value, scale});
        });
      case Meaning::months:
      case Meaning::nanoseconds: fail("trotter cannot store a value of type {} in an RCFile", hive::type_name(type));
      default: break;
    }
    const auto as_vint = [](char* to, int64_t value) { return put_vint(to, value); };
    switch (type.kind()) {
      case Kind::boolean: return write_fixed<int8_t>(values, arena);
      case Kind::int32: return write_each<int32_t>(values, arena, as_vint);
      case Kind::int64: return write_each<int64_t>(values, arena, as_vint);
      case Kind::float32: return write_fixed<int32_t>(values, arena);
      case Kind::float64: return write_fixed<int64_t>(values, arena);
      case Kind::tuple: return write_tuples(values, arena);
      case Kind::list:
      case Kind::map: return write_collections(compact_ranges(values, arena), arena);
      default: return values;
    }
  }

  std::vector<Vector> write_all(std::span<const Vector> members, Arena& arena) {
    std::vector<Vector> cells;
    for (const Vector& member : members) {
      cells.push_back(write(member, arena));
    }
    return cells;
  }

  /// `append(row)` adds a cell to `cell_`.
  template <class Append>
  Vector write_nested(const Vector& values, Arena& arena, Append append) {
    auto* cells = arena.allocate<std::string_view>(values.size);
    for (size_t row = 0; row < values.size; ++row) {
      cell_.clear();
      if (!values.is_null(row)) {
        append(row);
      }
      cells[row] = arena.copy(cell_.view());
    }
    return {.type = Kind::bytes, .size = values.size, .data = cells, .nulls = values.nulls};
  }

  /// A union is its tag and its one value, which are all of its members that are not null.
  Vector write_tuples(const Vector& tuples, Arena& arena) {
    const std::vector<Vector> members = write_all(tuples.fields(), arena);
    return write_nested(tuples, arena, [&](size_t row) {
      for (size_t i = 0; i < members.size(); ++i) {
        if (i % 8 == 0 && tuples.type != Meaning::tagged_union) {
          append_bits(std::min(members.size() - i, 8UZ), cell_,
                      [&](size_t next) { return members[i + next].is_null(row); });
        }
        append_member(members[i], row, tuples.fields()[i].type, cell_);
      }
    });
  }

  Vector write_collections(const Vector& compact, Arena& arena) {
    const std::span<const Vector> parts =
        compact.type == Kind::map ? compact.elements().fields() : std::span{&compact.elements(), 1};
    const std::vector<Vector> members = write_all(parts, arena);
    return write_nested(compact, arena, [&](size_t row) {
      const Range range = compact.range(row);
      append_vint(range.size, cell_);
      append_bits(range.size * parts.size(), cell_,
                  [&](size_t bit) { return members[bit % parts.size()].is_null(range.start + bit / parts.size()); });
      for (uint32_t element = range.start; element < range.end(); ++element) {
        for (size_t part = 0; part < parts.size(); ++part) {
          append_member(members[part], element, parts[part].type, cell_);
        }
      }
    });
  }

  std::vector<Field> columns_;
  JavaClock clock_;
  tables::Objector objector_;
  ByteBuffer cell_;
};

}  // namespace

char* put_digits(char* to, Wide digits) {
  int size = 1;
  for (Wide rest = digits >> 7; rest != 0 && rest != -1; rest >>= 8) {
    ++size;
  }
  while (size-- > 0) {
    *to++ = static_cast<char>(digits >> 8 * size);
  }
  return to;
}

tables::CellCodec make_binary_encoder(std::vector<Field> columns, JavaClock clock, tables::Unfit unfit) {
  return BinaryEncoder{std::move(columns), clock, unfit};
}

}  // namespace trotter::sequence
