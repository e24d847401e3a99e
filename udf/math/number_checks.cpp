#include <algorithm>

#include "runtime/dynamic.hpp"
#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

template <class T>
bool reads_as(std::string_view text) {
  return parse_java<T>(text).has_value();
}

bool is_digits(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char character) { return character >= '0' && character <= '9'; });
}

bool is_numeric(std::string_view text) {
  text.remove_prefix(text.starts_with('-'));
  const size_t point = text.find('.');
  return is_digits(text.substr(0, point)) && (point == std::string_view::npos || is_digits(text.substr(point + 1)));
}

/// Empty unless the value is a chararray. Piggybank casts nothing, so it says false even of a bytearray of digits.
std::string_view chararray_at(const Vector& vector, size_t row) {
  if (vector.type == Kind::dynamic) {
    const Dynamic value{vector.text(row)};
    return !value.is_null() && value.kind() == Kind::string ? value.text() : "";
  }
  return vector.type == Kind::string ? vector.text(row) : "";
}

Overload text_check(bool (*check)(std::string_view)) {
  const auto kernel = [check](const Batch& arguments, Arena& arena) {
    auto* results = arena.allocate<bool>(arguments.rows);
    for (size_t row = 0; row < arguments.rows; ++row) {
      results[row] = check(chararray_at(arguments[0], row));
    }
    return Vector{.type = Kind::boolean, .size = arguments.rows, .data = results};
  };
  return {.bind = [kernel](const Call& call) {
    if (call.arguments.size() != 1) {
      fail("{} takes one chararray", call.name);
    }
    return BoundFunction{.result = {.type = Kind::boolean}, .kernel = kernel};
  }};
}

}  // namespace

void register_number_checks(FunctionRegistry& registry) {
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.IsInt",
                .usage = "text",
                .summary = "Whether a chararray is a whole number that fits in an int.",
                .example = "'9999999999'",
                .gives = "false"},
               {text_check(reads_as<int32_t>)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.IsLong",
                .usage = "text",
                .summary = "Whether a chararray is a whole number that fits in a long.",
                .example = "'9999999999'",
                .gives = "true"},
               {text_check(reads_as<int64_t>)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.IsFloat",
                .usage = "text",
                .summary = "Whether a chararray reads as a float.",
                .example = "'2.5f'",
                .gives = "true"},
               {text_check(reads_as<float>)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.IsDouble",
                .usage = "text",
                .summary = "Whether a chararray reads as a double.",
                .example = "'1e3'",
                .gives = "true"},
               {text_check(reads_as<double>)});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.IsNumeric",
                .usage = "text",
                .summary = "Whether a chararray is digits, perhaps with a minus sign and a fraction.",
                .example = "'1e3'",
                .gives = "false"},
               {text_check(is_numeric)});
}

}  // namespace trotter
