#include "udf/hive/value_text.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "runtime/memory/byte_buffer.hpp"
#include "runtime/text/script_text.hpp"
#include "runtime/text/stray_bytes.hpp"
#include "runtime/text/utf8.hpp"
#include "runtime/text/value_text.hpp"
#include "udf/core/cast_parts.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/time_text.hpp"
#include "udf/string/digest.hpp"

namespace trotter::hive {
namespace {

/// Strings from `print(to, slot)`, which returns the end of what it wrote.
template <class T, class Print>
Vector print_rows(const Vector& values, Arena& arena, Print print) {
  constexpr size_t longest = 48;
  constexpr size_t room = std::max(max_time_text, max_decimal_text);
  auto* texts = arena.allocate<std::string_view>(values.size);
  char* at = arena.allocate(values.size * longest + room);
  for (size_t row = 0; row < values.size; ++row) {
    char* end = values.is_null(row) ? at : print(at, values.values<T>()[row]);
    texts[row] = {at, end};
    at = end;
  }
  arena.trim(at);
  return {.type = Kind::string, .size = values.size, .data = texts, .nulls = values.nulls, .ascii = true};
}

Vector pad_chars(const Vector& values, Arena& arena) {
  const size_t length = values.type.precision();
  Vector padded = map_values(values, Kind::string, arena, [&](std::string_view text) -> std::string_view {
    const size_t size = length + std::ranges::count_if(text, utf8::is_continuation);
    if (size <= text.size()) {
      return text;
    }
    char* start = arena.allocate(size);
    std::fill(std::ranges::copy(text, start).out, start + size, ' ');
    return {start, size};
  });
  padded.ascii = values.ascii;
  return padded;
}

/// Makes each row's JSON with `append(row, out)`, but for null rows.
template <class Append>
Vector build_json(const Vector& values, Arena& arena, Append append) {
  const std::string_view null = arena.copy("null");
  auto* texts = arena.allocate<std::string_view>(values.size);
  ByteBuffer out{arena.budget()};
  for (size_t row = 0; row < values.size; ++row) {
    if (values.is_null(row)) {
      texts[row] = null;
    } else {
      out.clear();
      append(row, out);
      texts[row] = arena.copy(out.view());
    }
  }
  return {.type = Kind::string, .size = values.size, .data = texts};
}

Vector primitives_json(const Vector& values, Arena& arena) {
  // A BINARY is shown as Hive shows it, and was never meant to be text.
  const StrayByteListener::Scope unheard{nullptr};
  const Type type = values.type;
  const Vector text = type == Meaning::decimal  ? to_short_decimal_text(values, arena)
                      : type == Meaning::binary ? casts::to_string(values, arena)
                                                : to_file_text(values, arena);
  const bool quoted = is_text(type) || is_time(type);
  return build_json(values, arena, [&](size_t row, ByteBuffer& out) {
    quoted ? append_json_string(text.text(row), out) : out.append(text.text(row));
  });
}

Vector ranges_json(const Vector& values, Arena& arena) {
  const Vector compact = compact_ranges(values, arena);
  const bool is_map = values.type == Kind::map;
  // Only the outermost type is sure to have the names of the fields within it.
  const Vector keys = is_map ? to_json_text(compact.elements().fields()[0], arena) : Vector{};
  const Vector items = to_json_text(is_map ? retyped(compact.elements().fields()[1], values.type.map_value())
                                           : retyped(compact.elements(), values.type.element()),
                                    arena);
  return build_json(values, arena, [&](size_t row, ByteBuffer& out) {
    const Range range = compact.range(row);
    out.append(is_map ? '{' : '[');
    for (uint32_t item = range.start; item < range.end(); ++item) {
      out.append(item == range.start ? "" : ",");
      if (is_map) {
        out.append(keys.text(item));
        out.append(':');
      }
      out.append(items.text(item));
    }
    out.append(is_map ? '}' : ']');
  });
}

Vector tuples_json(const Vector& values, Arena& arena) {
  std::vector<Vector> fields;
  std::vector<std::string> labels;
  for (const Field& field : values.type.fields()) {
    fields.push_back(to_json_text(retyped(values.fields()[fields.size()], field.type), arena));
    labels.push_back((labels.empty() ? "\"" : ",\"") + script_text::to_lower(field.name) + "\":");
  }
  return build_json(values, arena, [&](size_t row, ByteBuffer& out) {
    out.append('{');
    if (values.type == Meaning::tagged_union) {
      out.append(fields[0].text(row));
      out.append(':');
      out.append(fields.at(1 + values.fields()[0].values<int32_t>()[row]).text(row));
    } else {
      for (size_t i = 0; i < fields.size(); ++i) {
        out.append(labels[i]);
        out.append(fields[i].text(row));
      }
    }
    out.append('}');
  });
}

}  // namespace

void append_json_string(std::string_view text, ByteBuffer& out) {
  constexpr std::string_view specials = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  char* to = store(out.reserve(text.size() * 6 + 2), '"');
  for (const char character : text) {
    if (static_cast<uint8_t>(character) >= ' ' && character != '"' && character != '\\') {
      *to++ = character;
    } else if (const size_t special = specials.find(character); special != std::string_view::npos) {
      to = store(store(to, '\\'), letters[special]);
    } else {
      to = std::copy_n("\\u00", 4, to);
      to = store(store(to, static_cast<char>('0' + character / 16)), "0123456789abcdef"[character % 16]);
    }
  }
  out.commit(store(to, '"'));
}

Vector to_file_text(const Vector& values, Arena& arena) {
  switch (values.type.meaning()) {
    case Meaning::date: return print_rows<int32_t>(values, arena, print_date);
    case Meaning::months: return print_rows<int32_t>(values, arena, print_year_month);
    case Meaning::timestamp:
      return print_rows<Int128>(values, arena, [](char* to, Int128 slot) { return print_timestamp(to, slot.value); });
    case Meaning::nanoseconds:
      return print_rows<Int128>(values, arena, [](char* to, Int128 slot) { return print_day_time(to, slot.value); });
    case Meaning::decimal:
      return print_rows<Int128>(values, arena, [scale = values.type.scale()](char* to, Int128 slot) {
        return print_decimal(to, {slot.value, scale});
      });
    case Meaning::fixed_char: return pad_chars(values, arena);
    case Meaning::binary: return map_values(values, Kind::string, arena, &to_base64);
    default: return retyped(to_text(values, arena), Kind::string);
  }
}

Vector to_short_decimal_text(const Vector& decimals, Arena& arena) {
  return print_rows<Int128>(decimals, arena, [scale = decimals.type.scale()](char* to, Int128 slot) {
    char* end = print_decimal(to, {slot.value, scale});
    while (scale != 0 && end[-1] == '0') {
      --end;
    }
    return end - (end[-1] == '.');
  });
}

Vector to_console_text(const Vector& values, Arena& arena) {
  const Vector text = values.type.is_nested()          ? with_nulls(to_json_text(values, arena), values.nulls, arena)
                      : values.type == Meaning::binary ? values
                                                       : to_file_text(values, arena);
  return retyped(text, Kind::bytes);
}

Vector to_json_text(const Vector& values, Arena& arena) {
  return values.type.is_ranged()   ? ranges_json(values, arena)
         : values.type.is_nested() ? tuples_json(values, arena)
                                   : primitives_json(values, arena);
}

}  // namespace trotter::hive
