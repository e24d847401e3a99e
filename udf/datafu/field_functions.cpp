#include <algorithm>

#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/registry.hpp"

// DataFu's utilities that convert, compare or choose between their arguments.

namespace trotter {
namespace {

/// Between booleans and ints, where null is false.
template <class From, class To>
Overload truth_value(Kind from, Kind to) {
  const auto kernel = [to](const Batch& arguments, Arena& arena) {
    const Vector& values = arguments[0];
    return tabulate(to, values.size, nullptr, arena,
                    [&](size_t row) -> To { return !values.is_null(row) && values.values<From>()[row] != 0; });
  };
  return {.parameters = std::vector<Type>{from},
          .bind = [=](const Call&) { return BoundFunction{.result = {.type = to}, .kernel = kernel, .cheap = true}; }};
}

/// The first column for which `test(column)` holds, or `no_row`.
template <class Test>
size_t first_column(const Batch& batch, Test test) {
  for (size_t column = 0; column < batch.columns.size(); ++column) {
    if (test(column)) {
      return column;
    }
  }
  return no_row;
}

Vector coalesce(const Batch& arguments, Arena& arena) {
  return choose_columns(arguments, arena, [&](size_t row) {
    return first_column(arguments, [&](size_t column) { return !arguments[column].is_null(row); });
  });
}

/// The type of two of Coalesce's arguments. Only a `lazy` one widens numbers and casts bytearrays.
Type coalesced_type(const Call& call, Type a, Type b, bool lazy) {
  if (a.shape() == b.shape() || (a.is_untyped() && b.is_untyped())) {
    return common_type(a, b);
  }
  const bool numbers = a.is_number() && b.is_number();
  if (!numbers && !a.is_untyped() && !b.is_untyped()) {
    fail("{} needs arguments of one type, not {} and {}", call.name, spell(a), spell(b));
  }
  if (!lazy) {
    fail("{} needs arguments of one type, not {} and {}, unless it is defined with 'lazy'", call.name, spell(a),
         spell(b));
  }
  return numbers ? std::max(a.kind(), b.kind()) : a.is_untyped() ? b : a;
}

BoundFunction bind_coalesce(const Call& call) {
  check_counts(call, 1, any_number, 1);
  const std::string mode = word_option(call, 0, "strict");
  if (mode != "strict" && mode != "lazy") {
    fail("{} must be defined with 'strict' or 'lazy', not {}", call.name, quote(call.options[0]));
  }
  std::optional<Type> common;
  for (const Argument& argument : call.arguments) {
    if (!is_blank_constant(argument)) {
      common = coalesced_type(call, common.value_or(argument.type), argument.type, mode == "lazy");
    }
  }
  const Type type = common.value_or(call.arguments.back().type);
  return {.result = {"item", type}, .kernel = coalesce, .parameters = std::vector(call.arguments.size(), type)};
}

Vector is_among(const Batch& arguments, Arena& arena) {
  std::vector<const bool*> equal;
  for (const Vector& candidate : arguments.columns.subspan(1)) {
    equal.push_back(equal_rows(arguments[0], candidate, arena));
  }
  return tabulate(Kind::boolean, arguments.rows, nullptr, arena, [&](size_t row) {
    return !arguments[0].is_null(row) && std::ranges::any_of(equal, [row](const bool* rows) { return rows[row]; });
  });
}

BoundFunction bind_in(const Call& call) {
  check_counts(call, 1, any_number);
  return {.result = {.type = Kind::boolean}, .kernel = is_among};
}

std::vector<std::string> argument_names(const Call& call) {
  std::vector<std::string> names;
  for (const Argument& argument : call.arguments) {
    names.push_back(argument.name);
  }
  return names;
}

BoundFunction bind_transpose(const Call& call) {
  check_counts(call, 1, any_number);
  const Type type = common_type(call, argument_types(call));
  const auto kernel = [names = argument_names(call)](const Batch& arguments, Arena& arena) {
    std::vector<Vector> pairs;
    for (size_t i = 0; i < names.size(); ++i) {
      const Vector pair[] = {names[i].empty() ? null_vector(Kind::string, arguments.rows, arena)
                                              : repeat_text(names[i], arguments.rows, arena),
                             arguments[i]};
      pairs.push_back(tuples_of(pair, arena));
    }
    return lists_from_columns({pairs, arguments.rows}, arena);
  };
  return {.result = {.type = Type::bag({{"key", Kind::string}, {"value", type}})},
          .kernel = kernel,
          .parameters = std::vector(call.arguments.size(), type)};
}

BoundFunction bind_select_by_name(const Call& call) {
  check_counts(call, 2, any_number);
  const auto kernel = [names = argument_names(call)](const Batch& arguments, Arena& arena) {
    return choose_columns(arguments, arena, [&](size_t row) {
      const std::string_view wanted = arguments[0].text(row);
      return first_column(arguments, [&](size_t i) { return i > 0 && !wanted.empty() && names[i] == wanted; });
    });
  };
  return {.result = {.type = Kind::string},
          .kernel = kernel,
          .parameters = std::vector<Type>(call.arguments.size(), Kind::string)};
}

}  // namespace

void register_datafu_field_functions(FunctionRegistry& registry) {
  registry.add({.pig = "datafu.pig.util.BoolToInt",
                .usage = "condition",
                .summary = "Gives 1 for true, and 0 for false or null.",
                .example = "true",
                .gives = "1"},
               {truth_value<uint8_t, int32_t>(Kind::boolean, Kind::int32)});
  registry.add({.pig = "datafu.pig.util.IntToBool",
                .usage = "number",
                .summary = "Gives false for 0 or null, and otherwise true.",
                .example = "7",
                .gives = "true"},
               {truth_value<int32_t, bool>(Kind::int32, Kind::boolean)});
  registry.add({.pig = "datafu.pig.util.Coalesce",
                .usage = "value, ...",
                .summary = "Gives the first argument that is not null. They must have one type, unless it is defined "
                           "with `'lazy'`.",
                .example = "null, 2, 3",
                .gives = "2"},
               {{.bind = bind_coalesce}});
  registry.add({.pig = "datafu.pig.util.InUDF",
                .aliases = {"datafu.pig.util.In"},
                .usage = "value, candidate, ...",
                .summary = "Tells whether a value is not null, and has the type and value of one of the candidates.",
                .example = "'b', 'a', 'b'",
                .gives = "true"},
               {{.bind = bind_in}});
  registry.add({.pig = "datafu.pig.util.TransposeTupleToBag",
                .usage = "field, ...",
                .summary = "Gives a bag of each field's name and value.",
                .example = "10, 11",
                .gives = "{(,10),(,11)}"},
               {{.bind = bind_transpose}});
  registry.add({.pig = "datafu.pig.util.SelectStringFieldByName",
                .usage = "name, field, ...",
                .summary = "Gives the text of the field that has a name, or null if none has.",
                .example = "'colour', 'red'",
                .gives = ""},
               {{.bind = bind_select_by_name}});
}

}  // namespace trotter
