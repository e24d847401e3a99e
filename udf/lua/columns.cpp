#include "udf/lua/columns.hpp"

#include <algorithm>
#include <limits>

#include "runtime/decimal/decimal.hpp"
#include "runtime/error.hpp"
#include "runtime/text/stray_bytes.hpp"
#include "runtime/text/utf8.hpp"
#include "runtime/vector/key_sort.hpp"
#include "runtime/vector/sort_key.hpp"
#include "udf/core/map_keys.hpp"
#include "udf/hive/cast.hpp"
#include "udf/hive/types.hpp"
#include "udf/lua/moments.hpp"

namespace trotter::lua {
namespace {

using Text = std::string_view;

bool is_time(Type type) {
  return type == Kind::datetime || hive::is_time(type);
}

/// Lua sees an interval of days and time as a decimal number of seconds.
bool is_fixed_point(Type type) {
  return type == Meaning::decimal || type == Meaning::nanoseconds;
}

int scale_of(Type type) {
  return type == Meaning::decimal ? type.scale() : 9;
}

bool is_only_hives(Type type) {
  return (type != Meaning::plain && type != Meaning::array) || (type == Kind::list && !type.element().is_tuple()) ||
         (type == Kind::map && type.map_key() != Kind::string) ||
         std::ranges::any_of(type.fields(), is_only_hives, &Field::type);
}

Text kind_name(Type type) {
  constexpr Text by_kind[] = {"boolean", "int32",   "int64",   "float32", "float64", "time", "decimal", "text",
                              "text",    "decimal", "decimal", "dynamic", "tuple",   "list", "list",    "map"};
  return is_time(type) ? "time" : by_kind[static_cast<size_t>(type.kind())];
}

void describe(const Field& field, size_t& next_column, std::string& out) {
  const Type type = field.type;
  const int64_t most = type == Meaning::int8    ? std::numeric_limits<int8_t>::max()
                       : type == Meaning::int16 ? std::numeric_limits<int16_t>::max()
                                                : std::numeric_limits<int32_t>::max();
  out += fmt::format("{{kind='{}',at={},name={},type={},", kind_name(type), next_column++, string_literal(field.name),
                     string_literal(type_text(type)));
  out += is_time(type)         ? fmt::format("style='{}',", type == Kind::datetime ? "zoned" : "wall")
         : type == Kind::int32 ? fmt::format("least={},most={},", -most - 1, most)
         : type.is_ranged()    ? fmt::format("is_open={},", type == Kind::open_tuple)
                               : "";
  for (const Field& member : type.fields()) {
    describe(member, next_column, out);
    out += ',';
  }
  out += '}';
}

/// A slot for each row, which is zero for a null.
template <class Make>
auto* make_slots(const Vector& vector, Arena& arena, Make make) {
  auto* slots = arena.allocate<decltype(make(0))>(vector.size);
  for (size_t row = 0; row < vector.size; ++row) {
    slots[row] = vector.is_null(row) ? decltype(make(0)){} : make(row);
  }
  return slots;
}

const void* lend_slots(const Vector& vector, Type type, Arena& arena) {
  if (is_time(type)) {
    return make_slots(vector, arena, [&](size_t row) {
      return type == Kind::datetime  ? moment_of(vector.values<DateTime>()[row])
             : type == Meaning::date ? moment_of(hive::midnight_of(vector.values<int32_t>()[row]), Moment::Style::date)
                                     : moment_of(vector.values<Int128>()[row].value);
    });
  }
  if (is_fixed_point(type)) {
    return make_slots(vector, arena, [&](size_t row) {
      char* text = arena.allocate(hive::max_decimal_text);
      const Text plain{text, hive::print_decimal(text, {vector.values<Int128>()[row].value, scale_of(type)})};
      return decimal::parse(plain, arena).value();
    });
  }
  return vector.data;
}

void lend(const Vector& vector, Type type, std::vector<Column>& columns, Arena& arena) {
  columns.push_back({.data = lend_slots(vector, type, arena),
                     .nulls = vector.nulls ? vector.nulls : arena.allocate_zeroed<uint8_t>(vector.size)});
  for (size_t i = 0; i < type.fields().size(); ++i) {
    lend(vector.children[i], type.fields()[i].type, columns, arena);
  }
}

class Collector {
 public:
  Collector(const Frame& frame, Arena& arena)
      : next_{frame.output}, text_{arena.copy(frame.text)}, is_ascii_{utf8::is_ascii(text_)}, arena_{arena} {}

  Vector collect(Type type) { return collect(type, next_->size); }

 private:
  Vector collect(Type type, size_t rows) {
    const Column& column = *next_++;
    Vector vector{.type = type, .size = rows, .data = column.data};
    if (rows > 0 && std::memchr(column.nulls, 1, rows) != nullptr) {
      vector.nulls = copy(column.nulls, rows);
    }
    vector.data = slots(vector);
    const auto children = arena_.allocate_span<Vector>(type.fields().size());
    for (size_t i = 0; i < children.size(); ++i) {
      children[i] = collect(type.fields()[i].type, type.is_ranged() ? next_->size : rows);
    }
    vector.children = children.data();
    if (type == Meaning::fixed_char || type == Meaning::varying_char) {
      vector.type = Kind::string;
      return hive::bind_cast(Kind::string, type)(vector, arena_);
    }
    return type == Kind::map ? in_key_order(vector) : vector;
  }

  const uint8_t* copy(const void* bytes, size_t size) {
    return reinterpret_cast<const uint8_t*>(arena_.copy({static_cast<const char*>(bytes), size}).data());
  }

  /// `written` has the type of the result and the slots that Lua wrote.
  const void* slots(const Vector& written) {
    const Type type = written.type;
    const auto convert = [&](auto make) -> const void* { return make_slots(written, arena_, make); };
    const auto moment = [&](size_t row) { return written.values<Moment>()[row]; };
    const auto text = [&](size_t row) {
      return Text{text_.data() + written.range(row).start, written.range(row).size};
    };
    if (type == Kind::datetime) {
      return convert([&](size_t row) { return datetime_of(moment(row)); });
    }
    if (type == Meaning::date) {
      return convert([&](size_t row) { return hive::day_of(timestamp_of(moment(row))); });
    }
    if (type == Meaning::timestamp) {
      return convert([&](size_t row) { return Int128{timestamp_of(moment(row))}; });
    }
    if (is_fixed_point(type)) {
      return convert([&](size_t row) { return fixed_point(text(row), type); });
    }
    if (type == Kind::big_integer) {
      return convert([&](size_t row) { return whole_number(text(row)); });
    }
    if (type == Kind::string && !is_ascii_) {
      return convert([&](size_t row) { return read_utf8(text(row), arena_); });
    }
    if (type.is_textual()) {
      return convert(text);
    }
    if (type.is_ranged()) {
      return convert([&](size_t row) { return written.range(row); });
    }
    return copy(written.data, written.size * type.width());
  }

  static Int128 fixed_point(Text number, Type type) {
    const auto digits = hive::parse_decimal(number, scale_of(type));
    if (!digits || (type == Meaning::decimal && !hive::fits(*digits, type.precision()))) {
      fail("the result should be {}, but {} is out of range", type_text(type), number);
    }
    return {*digits};
  }

  Text whole_number(Text number) {
    const Text whole = decimal::to_integer(number, arena_);
    if (decimal::compare(whole, number) != 0) {
      fail("the result should be biginteger, but is {}", number);
    }
    return whole;
  }

  /// The order of a Lua table differs from run to run. Two of its keys, such as 1 and "1", may have become one.
  Vector in_key_order(Vector maps) {
    auto* ranges = const_cast<Range*>(maps.values<Range>());
    for (size_t row = 1; row < maps.size; ++row) {
      ranges[row].start = ranges[row - 1].end();
    }
    const Rows order = sort_within_ranges({ranges, maps.size}, sort_keys(maps.elements().children[0], arena_), arena_);
    maps = ranged_vector(maps.type, {ranges, maps.size}, maps.nulls, take(maps.elements(), order, arena_), arena_);
    return maps.type.map_key().is_textual() ? drop_repeated_keys(maps, arena_) : maps;
  }

  const Column* next_;
  Text text_;
  bool is_ascii_;
  Arena& arena_;
};

}  // namespace

std::string string_literal(std::string_view text) {
  std::string literal = "'";
  for (const unsigned char byte : text) {
    literal += byte < ' ' || byte == '\'' || byte == '\\' ? fmt::format("\\{:03}", byte) : std::string(1, byte);
  }
  return literal + '\'';
}

std::string type_text(Type type) {
  return is_only_hives(type) ? hive::type_name(type) : spell(type);
}

std::string describe_type(Type type) {
  std::string text;
  size_t next_column = 0;
  describe({.type = type}, next_column, text);
  return text;
}

const Column* lend_columns(const Batch& batch, Type tuple, Arena& arena) {
  std::vector<Column> columns;
  lend({.type = tuple, .size = batch.rows, .children = batch.columns.data()}, tuple, columns, arena);
  return std::ranges::copy(columns, arena.allocate<Column>(columns.size())).out - columns.size();
}

Vector collect_result(Type type, const Frame& frame, Arena& arena) {
  return Collector{frame, arena}.collect(type);
}

}  // namespace trotter::lua
