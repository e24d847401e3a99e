#include <algorithm>

#include "runtime/error.hpp"
#include "udf/datetime/text_cache.hpp"
#include "udf/hive/scalar/decimal_format.hpp"
#include "udf/hive/scalar/forms.hpp"
#include "udf/string/sprintf.hpp"

namespace trotter::hive {
namespace {

BoundFunction bind_printf(const Call& call) {
  BoundFunction bound = bind_sprintf(call, NullValues::shown);
  for (Type& type : bound.parameters) {
    if (type.is_nested()) {
      refuse_arguments(call, "a format, then values that are not collections");
    }
    if (type == Meaning::decimal) {
      type = Kind::float64;
    } else if (!is_numeric(type) && type != Kind::boolean) {
      type = Kind::string;
    }
  }
  return bound;
}

DecimalFormat compile(Text pattern) {
  return DecimalFormat{pattern};
}

/// `Number` is a double, or the text of an exact number. `Layout` is a count of decimals, or a pattern.
template <class Number, class Layout>
BoundFunction bind_number_format(const Call& call) {
  return bind_rows([patterns = TextCache<compile>{call.arguments[1]}, grouped = DecimalFormat{"#,##0"},
                    buffer = ByteBuffer{}](Number number, Layout layout, Arena& arena) mutable {
    buffer.clear();
    if constexpr (std::is_same_v<Layout, Text>) {
      patterns.get(layout).append(number, buffer);
    } else {
      // Java shows no more than this.
      constexpr int32_t most_decimals = 340;
      if (layout < 0) {
        fail("format_number cannot show {} decimals", layout);
      }
      grouped.fix_decimals(std::min(layout, most_decimals));
      grouped.append(number, buffer);
    }
    return arena.copy(buffer.view());
  });
}

BoundFunction bind_format_number(const Call& call) {
  if (call.arguments.size() != 2 || call.arguments[1].type.is_nested()) {
    refuse_arguments(call, "a number, then a count of decimals or a pattern");
  }
  const Type type = number_parameter(call, 0);
  const bool by_pattern = is_text(call.arguments[1].type);
  if (is_integral(type) || type == Meaning::decimal) {
    return by_pattern ? bind_number_format<Text, Text>(call) : bind_number_format<Text, int32_t>(call);
  }
  return by_pattern ? bind_number_format<double, Text>(call) : bind_number_format<double, int32_t>(call);
}

}  // namespace

void register_formatting(FunctionRegistry& registry) {
  registry.add({.hive = "printf",
                .usage = "format, value, ...",
                .summary = "Fills in a format of Java's `Formatter`. A NULL shows as `null`.",
                .example = "'part-%05d of %s', 69, 'many'",
                .gives = "part-00069 of many"},
               {{.bind = bind_printf}});
  registry.add({.hive = "format_number",
                .usage = "number, decimals or pattern",
                .summary = "Writes a number with commas, or by a pattern of Java's `DecimalFormat`. Halves go to even.",
                .example = "1234567.125, 2",
                .gives = "1,234,567.12"},
               {{.bind = bind_format_number}});
}

}  // namespace trotter::hive
