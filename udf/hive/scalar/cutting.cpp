// Measuring strings, finding places in them, and taking parts of them.

#include <algorithm>

#include "runtime/text/search.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/operations.hpp"
#include "udf/hive/scalar/characters.hpp"
#include "udf/hive/scalar/forms.hpp"

namespace trotter::hive {
namespace {

int32_t octet_length(Text bytes) {
  return static_cast<int32_t>(bytes.size());
}

std::vector<Overload> length_forms() {
  const auto kernel = [](const Batch& arguments, Arena& arena) {
    const Vector& texts = arguments[0];
    return texts.ascii || texts.type == Kind::bytes
               ? map_every_row<Text>(texts, arena, [](Text text) { return octet_length(text); })
               : map_every_row<Text>(texts, arena,
                                     [](Text text) { return static_cast<int32_t>(character_count(text)); });
  };
  return on_text_or_binary({.parameters = std::vector<Type>{Kind::string}, .bind = [kernel](const Call&) {
                              return BoundFunction{.result = {.type = Kind::int32}, .kernel = kernel, .cheap = true};
                            }});
}

/// The places, counting from 0, that substr takes from so many units.
std::pair<size_t, size_t> substr_bounds(size_t units, int64_t start, int64_t length) {
  if (length <= 0 || std::cmp_greater(std::abs(start), units)) {
    return {};
  }
  const size_t first = start > 0 ? start - 1 : start < 0 ? units + start : 0;
  return {first, std::min<size_t>(first + length, units)};
}

Text cut_bytes(Text bytes, int32_t start, int32_t length) {
  const auto [first, end] = substr_bounds(bytes.size(), start, length);
  return {bytes.data() + first, end - first};
}

Text cut_text(Text text, int32_t start, int32_t length, Arena& arena) {
  if (is_ascii_padded(text)) {
    return cut_bytes(text, start, length);
  }
  const auto [first, end] = substr_bounds(utf8::utf16_length(text), start, length);
  return utf8::utf16_slice(text, first, end, arena);
}

BoundFunction bind_substr(const Call& call) {
  const Type type = call.arguments[0].type == Meaning::binary ? Binary::type() : Kind::string;
  const auto kernel = [type](const Batch& arguments, Arena& arena) {
    Vector result = type == Meaning::binary || arguments[0].ascii
                        ? map_rows(arguments, arena, detail::as_lambda<cut_bytes>(cut_bytes))
                        : map_rows(arguments, arena, detail::as_lambda<cut_text>(cut_text));
    result.ascii = arguments[0].ascii;
    return retyped(result, type);
  };
  return {.result = {.type = type}, .kernel = kernel, .cheap = true};
}

std::vector<Overload> substr_forms() {
  std::vector<Overload> forms;
  for (const Overload& whole : on_text_or_binary(
           {.parameters = std::vector<Type>{Kind::string, Kind::int32, Kind::int32}, .bind = bind_substr})) {
    forms.append_range(with_defaults(whole, {Value::of(Kind::int32, INT32_MAX)}));
  }
  return forms;
}

Text substring_index(Text text, Text delimiter, int32_t count) {
  if (delimiter.empty() || count == 0) {
    return {};
  }
  const bool forward = count > 0;
  size_t at = forward ? text.find(delimiter) : text.rfind(delimiter);
  for (int64_t left = std::abs(int64_t{count}) - 1; left > 0 && at != Text::npos; --left) {
    at = forward ? text.find(delimiter, at + 1) : at == 0 ? Text::npos : text.rfind(delimiter, at - 1);
  }
  if (at == Text::npos) {
    return text;
  }
  return forward ? text.substr(0, at) : text.substr(at + delimiter.size());
}

template <bool left, bool right>
Text trim(Text text, Text characters) {
  const auto is_trimmed = [&](Text character) {
    return characters.size() == 1 ? character[0] == characters[0] : characters.contains(character);
  };
  while (left && !text.empty() && is_trimmed(first_characters(text, 1))) {
    text.remove_prefix(utf8::character_size(text[0]));
  }
  while (right && !text.empty()) {
    size_t last = text.size() - 1;
    while (utf8::is_continuation(text[last])) {
      --last;
    }
    if (!is_trimmed(text.substr(last))) {
      break;
    }
    text = text.substr(0, last);
  }
  return text;
}

std::vector<Overload> trim_forms(Overload overload) {
  return with_defaults(cheap(keeping_ascii(std::move(overload))), {Value::text(" ")});
}

int32_t position_from(Text text, Text wanted, size_t offset) {
  const size_t found = find_text(text, wanted, offset);
  return found == Text::npos ? 0 : static_cast<int32_t>(character_count(text.substr(0, found)) + 1);
}

int32_t instr(Text text, Text wanted) {
  return position_from(text, wanted, 0);
}

/// A start that is NULL finds nothing.
BoundFunction bind_locate(const Call&) {
  const auto kernel = [](const Batch& arguments, Arena& arena) {
    const uint8_t* nulls = any_nulls({arguments.columns.first(2), arguments.rows}, arena);
    return tabulate(Kind::int32, arguments.rows, nulls, arena, [&](size_t row) -> int32_t {
      const Text wanted = arguments[0].text(row);
      const Text text = arguments[1].text(row);
      const int32_t start = arguments[2].is_null(row) ? 0 : arguments[2].values<int32_t>()[row];
      if (start < 1 || std::cmp_greater(start - 1, text.size())) {
        return 0;
      }
      return wanted.empty() ? 1 : position_from(text, wanted, first_characters(text, start - 1).size());
    });
  };
  return {.result = {.type = Kind::int32}, .kernel = kernel};
}

int32_t find_in_set(Text wanted, Text list) {
  for (int32_t position = 1;; ++position) {
    const Text item = list.substr(0, list.find(','));
    if (item == wanted) {
      return position;
    }
    if (item.size() == list.size()) {
      return 0;
    }
    list.remove_prefix(item.size() + 1);
  }
}

/// An INT never equals a BIGINT here, nor a number a string.
BoundFunction bind_field(const Call& call) {
  if (call.arguments.size() < 2 || call.arguments[0].type.is_nested()) {
    refuse_arguments(call, "a value, then the values to compare it with");
  }
  const Type wanted = call.arguments[0].type;
  const auto is_alike = [wanted](Type other) {
    return other == wanted.kind() && (is_text(other) || other == wanted.meaning());
  };
  Type type = wanted;
  for (const Argument& argument : call.arguments) {
    type = is_alike(argument.type) ? comparison_type(type, argument.type).value_or(type) : type;
  }
  std::vector<Type> parameters;
  for (const Argument& argument : call.arguments) {
    parameters.push_back(is_alike(argument.type) ? type : argument.type);
  }
  const auto kernel = [parameters, equal = bind_builtin(op::equal, {type, type}).kernel](const Batch& arguments,
                                                                                         Arena& arena) {
    auto* positions = arena.allocate_zeroed<int32_t>(arguments.rows);
    for (size_t choice = parameters.size() - 1; choice > 0; --choice) {
      const Vector pair[] = {arguments[0], arguments[choice]};
      for (const uint32_t row :
           parameters[choice] == parameters[0] ? true_rows(equal({pair, arguments.rows}, arena), arena) : Rows{}) {
        positions[row] = static_cast<int32_t>(choice);
      }
    }
    return Vector{.type = Kind::int32, .size = arguments.rows, .data = positions};
  };
  return {.result = {.type = Kind::int32}, .kernel = kernel, .parameters = parameters};
}

BoundFunction bind_elt(const Call&) {
  const auto kernel = [](const Batch& arguments, Arena& arena) {
    const Batch choices{arguments.columns.subspan(1), arguments.rows};
    return choose_columns(choices, arena, [&](size_t row) {
      const uint32_t choice = arguments[0].values<uint32_t>()[row] - 1;
      return arguments[0].is_null(row) || choice >= choices.columns.size() ? no_row : choice;
    });
  };
  return {.result = {.type = Kind::string}, .kernel = kernel};
}

}  // namespace

void register_cutting(FunctionRegistry& registry) {
  registry.add({.hive = "length",
                .aliases = {"char_length", "character_length"},
                .usage = "text",
                .summary = "The number of characters in a string, or of bytes in a BINARY.",
                .example = "'café'",
                .gives = "4"},
               length_forms());
  registry.add({.hive = "octet_length",
                .usage = "text",
                .summary = "The number of bytes in a string's UTF-8, or in a BINARY.",
                .example = "'café'",
                .gives = "5"},
               on_text_or_binary(cheap(scalar<octet_length>())));
  registry.add(
      {.hive = "substr",
       .aliases = {"substring"},
       .usage = "text, start[, length]",
       .summary = "Part of a string or a BINARY. `start` counts from 1, or back from the end if it is negative.",
       .example = "'lantern', -4, 3",
       .gives = "ter"},
      substr_forms());
  registry.add(
      {.hive = "substring_index",
       .usage = "text, delimiter, count",
       .summary = "What comes before that many delimiters, or after them counting from the end if it is negative.",
       .example = "'a.b.c', '.', 2",
       .gives = "a.b"},
      {keeping_ascii(scalar<substring_index>())});
  registry.add({.hive = "trim",
                .usage = "text[, characters]",
                .summary = "Removes spaces, or any of the characters, from both ends.",
                .example = "'  grey heron '",
                .gives = "grey heron"},
               trim_forms(scalar<trim<true, true>>()));
  registry.add({.hive = "ltrim",
                .usage = "text[, characters]",
                .summary = "Removes spaces, or any of the characters, from the start.",
                .example = "'00700', '0'",
                .gives = "700"},
               trim_forms(scalar<trim<true, false>>()));
  registry.add({.hive = "rtrim",
                .usage = "text[, characters]",
                .summary = "Removes spaces, or any of the characters, from the end.",
                .example = "'heron  '",
                .gives = "heron"},
               trim_forms(scalar<trim<false, true>>()));
  registry.add({.hive = "instr",
                .usage = "text, wanted",
                .summary = "Where `wanted` first occurs, counting from 1, or 0.",
                .example = "'banana', 'an'",
                .gives = "2"},
               {scalar<instr>()});
  registry.add(
      {.hive = "locate",
       .usage = "wanted, text[, start]",
       .summary = "Where `wanted` first occurs from `start` on, counting from 1, or 0.",
       .example = "'an', 'banana', 3",
       .gives = "4"},
      with_defaults({.parameters = std::vector<Type>{Kind::string, Kind::string, Kind::int32}, .bind = bind_locate},
                    {Value::of(Kind::int32, 1)}));
  registry.add({.hive = "find_in_set",
                .usage = "wanted, list",
                .summary = "Which item of a list with commas is `wanted`, counting from 1, or 0.",
                .example = "'oak', 'ash,oak,elm'",
                .gives = "2"},
               {scalar<find_in_set>()});
  registry.add({.hive = "field",
                .usage = "wanted, value, ...",
                .summary = "Which of the values first equals `wanted` and has its type, counting from 1, or 0.",
                .example = "'elm', 'ash', 'oak', 'elm'",
                .gives = "3"},
               {{.bind = bind_field}});
  registry.add({.hive = "elt",
                .usage = "position, text, ...",
                .summary = "The text at that position, counting from 1, or NULL.",
                .example = "2, 'ash', 'oak'",
                .gives = "oak"},
               {{.parameters = std::vector<Type>{Kind::int32, Kind::string}, .variadic = true, .bind = bind_elt}});
}

}  // namespace trotter::hive
