// Making longer strings from shorter ones.

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/memory/byte_buffer.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/hive/scalar/forms.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::hive {
namespace {

/// CHARs alone give a CHAR, and with VARCHARs a VARCHAR, if one can be as long as all of them.
Type joined_type(std::span<const Argument> arguments) {
  int length = 0;
  bool all_fixed = true;
  for (const Argument& argument : arguments) {
    if (argument.type != Meaning::fixed_char && argument.type != Meaning::varying_char) {
      return Kind::string;
    }
    length += argument.type.precision();
    all_fixed &= argument.type == Meaning::fixed_char;
  }
  if (length > (all_fixed ? max_char_length : max_varchar_length)) {
    return Kind::string;
  }
  return all_fixed ? char_type(length) : varchar_type(length);
}

BoundFunction bind_concat(const Call& call) {
  const auto& arguments = call.arguments;
  if (arguments.empty() || std::ranges::any_of(arguments, &Type::is_nested, &Argument::type)) {
    refuse_arguments(call, "one or more values that are not collections");
  }
  const bool binary =
      std::ranges::all_of(arguments, [](Type type) { return type == Meaning::binary; }, &Argument::type);
  const Type type = binary ? Binary::type() : Kind::string;
  BoundFunction bound = bind_builtin("StringConcat", std::vector<Type>(arguments.size(), Kind::string));
  bound.result.type = type;
  bound.parameters.assign(arguments.size(), type);
  for (size_t i = 0; i < arguments.size(); ++i) {
    // A cast would give capitals.
    if (is_plain(arguments[i].type, Kind::boolean)) {
      convert_argument(bound, i, Kind::boolean, to_file_text);
    }
  }
  return casting_result(std::move(bound), binary ? type : joined_type(arguments));
}

void join_row(const Batch& arguments, size_t row, Text null_item, ByteBuffer& out) {
  Text separator;
  const auto add = [&](Text text) {
    out.commit(copy_padded(copy_padded(out.reserve(separator.size() + text.size()), separator), text));
    separator = arguments[0].text(row);
  };
  for (const Vector& column : arguments.columns.subspan(1)) {
    if (!column.type.is_ranged()) {
      if (!column.is_null(row)) {
        add(column.text(row));
      }
      continue;
    }
    for (uint32_t item = column.range(row).start; item < column.range(row).end(); ++item) {
      add(column.elements().is_null(item) ? null_item : column.elements().text(item));
    }
  }
}

BoundFunction bind_concat_ws(const Call& call) {
  std::vector<Type> parameters;
  for (const Argument& argument : call.arguments) {
    parameters.push_back(argument.type == Kind::list && !parameters.empty() ? string_array() : Kind::string);
  }
  if (parameters.size() < 2) {
    refuse_arguments(call, "a separator, then strings or arrays of strings");
  }
  const auto kernel = [buffer = ByteBuffer{}](const Batch& arguments, Arena& arena) mutable {
    const Text null_item = arena.copy("null");
    return tabulate(Kind::string, arguments.rows, arguments[0].nulls, arena, [&](size_t row) {
      buffer.clear();
      if (!arguments[0].is_null(row)) {
        join_row(arguments, row, null_item, buffer);
      }
      return arena.copy(buffer.view());
    });
  };
  return {.result = {.type = Kind::string}, .kernel = kernel, .parameters = std::move(parameters)};
}

char* allocate_text(size_t bytes, Arena& arena) {
  if (bytes > INT32_MAX) {
    fail("a string of {} bytes is too long: the limit is 2 GiB", bytes);
  }
  return arena.allocate(bytes);
}

char* write_times(char* out, Text text, size_t times) {
  for (; times > 0 && !text.empty(); --times) {
    out = std::ranges::copy(text, out).out;
  }
  return out;
}

Text repeat(Text text, int32_t count, Arena& arena) {
  const size_t times = std::max(count, 0);
  char* const start = allocate_text(text.size() * times, arena);
  return {start, write_times(start, text, times)};
}

Text space(int32_t count, Arena& arena) {
  return repeat(" ", count, arena);
}

size_t unit_count(Text text) {
  return is_ascii_padded(text) ? text.size() : utf8::utf16_length(text);
}

/// Lengths are in UTF-16 units.
template <bool on_left>
std::optional<Text> pad(Text text, int32_t length, Text padding, Arena& arena) {
  if (length < 0 || padding.empty()) {
    return std::nullopt;
  }
  const size_t present = unit_count(text);
  if (std::cmp_greater_equal(present, length)) {
    return utf8::utf16_slice(text, 0, length, arena);
  }
  const size_t missing = length - present;
  const size_t times = missing / unit_count(padding);
  const Text part = utf8::utf16_slice(padding, 0, missing % unit_count(padding), arena);
  char* const start = allocate_text(text.size() + padding.size() * times + part.size(), arena);
  char* const padded = write_times(write_times(write_times(start, text, !on_left), padding, times), part, 1);
  return Text{start, write_times(padded, text, on_left)};
}

}  // namespace

void register_joining(FunctionRegistry& registry) {
  registry.add({.hive = "concat",
                .usage = "value, ...",
                .summary = "Joins the text of values, or BINARY values, end to end; NULL if any of them is.",
                .example = "'pier ', 4",
                .gives = "pier 4"},
               {{.bind = bind_concat}});
  registry.add({.hive = "concat_ws",
                .usage = "separator, text or array, ...",
                .summary = "Joins strings, and the items of arrays, with a separator. NULL arguments are skipped.",
                .example = "'-', 'a', array('b', 'c')",
                .gives = "a-b-c"},
               {{.bind = bind_concat_ws}});
  registry.add({.hive = "repeat",
                .usage = "text, count",
                .summary = "The text that many times over.",
                .example = "'ab', 3",
                .gives = "ababab"},
               {keeping_ascii(scalar<repeat>())});
  registry.add({.hive = "space", .usage = "count", .summary = "That many spaces.", .example = "2", .gives = "  "},
               {keeping_ascii(scalar<space>())});
  registry.add({.hive = "lpad",
                .usage = "text, length, padding",
                .summary = "The text, padded at its start or cut at its end to have that length.",
                .example = "'7', 3, '0'",
                .gives = "007"},
               {keeping_ascii(scalar<pad<true>>())});
  registry.add({.hive = "rpad",
                .usage = "text, length, padding",
                .summary = "The text, padded or cut at its end to have that length.",
                .example = "'hi', 5, '.!'",
                .gives = "hi.!."},
               {keeping_ascii(scalar<pad<false>>())});
}

}  // namespace trotter::hive
