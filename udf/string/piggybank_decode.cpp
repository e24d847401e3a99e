// piggybank's evaluation.decode: each function chooses one of its chararray arguments by testing the others.

#include "runtime/error.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

/// Whether each row passes the test that is in one column.
using Test = const bool* (*)(const Batch& arguments, size_t column, Arena& arena);

/// Where a function has its pairs of a test and a label. The last argument is the label for a row that passes no test.
struct Layout {
  std::string_view name;
  size_t first_test;
  size_t first_label;
  /// What the first argument and the tests are cast to, if anything.
  std::optional<Kind> tested;
  Test test;
};

Vector choose_labels(const Layout& layout, const Batch& arguments, Arena& arena) {
  const size_t last = arguments.columns.size() - 1;
  const size_t pairs = last / 2;
  auto** passed = arena.allocate<const bool*>(pairs);
  for (size_t pair = 0; pair < pairs; ++pair) {
    passed[pair] = layout.test(arguments, layout.first_test + 2 * pair, arena);
  }
  const auto label_of = [&](size_t row) -> const Vector& {
    for (size_t pair = 0; pair < pairs; ++pair) {
      if (const size_t column = layout.first_test + 2 * pair; arguments[column].is_null(row)) {
        fail("argument {} of {} is null", column + 1, layout.name);
      }
      if (passed[pair][row]) {
        return arguments[layout.first_label + 2 * pair];
      }
    }
    return arguments[last];
  };
  auto* labels = arena.allocate_zeroed<std::string_view>(arguments.rows);
  auto* nulls = arena.allocate<uint8_t>(arguments.rows);
  for (size_t row = 0; row < arguments.rows; ++row) {
    nulls[row] = arguments[0].is_null(row);
    if (!nulls[row]) {
      const Vector& label = label_of(row);
      labels[row] = label.text(row);
      nulls[row] = label.is_null(row);
    }
  }
  return {.type = Kind::string, .size = arguments.rows, .data = labels, .nulls = nulls};
}

Overload chooser(Layout layout) {
  return {.bind = [layout](const Call& call) {
    const size_t count = call.arguments.size();
    const bool has_subject = layout.first_test > 0;
    if (count < 3 || count % 2 == has_subject) {
      fail("{} takes {}pairs of arguments and then a default", layout.name, has_subject ? "a value, " : "");
    }
    std::vector<Type> parameters;
    for (size_t i = 0; i < count; ++i) {
      const bool is_label = i + 1 == count || (i >= layout.first_label && (i - layout.first_label) % 2 == 0);
      parameters.push_back(is_label ? Kind::string : layout.tested ? *layout.tested : call.arguments[i].type);
    }
    return BoundFunction{
        .result = {.type = Kind::string},
        .kernel = [layout](const Batch& arguments, Arena& arena) { return choose_labels(layout, arguments, arena); },
        .parameters = std::move(parameters)};
  }};
}

const bool* is_true(const Batch& arguments, size_t column, Arena&) {
  return arguments[column].values<bool>();
}

const bool* is_within_bound(const Batch& arguments, size_t column, Arena& arena) {
  bool* within = arena.allocate<bool>(arguments.rows);
  for (size_t row = 0; row < arguments.rows; ++row) {
    within[row] = arguments[0].values<double>()[row] <= arguments[column].values<double>()[row];
  }
  return within;
}

// As in Java, values of different types are never equal.
const bool* equals_subject(const Batch& arguments, size_t column, Arena& arena) {
  return equal_rows(arguments[0], arguments[column], arena);
}

}  // namespace

void register_piggybank_decode_functions(FunctionRegistry& registry) {
  registry.add(
      {.pig = "org.apache.pig.piggybank.evaluation.decode.Bin",
       .usage = "number, label, bound, ..., last_label",
       .summary = "The label before the first bound that the number does not exceed, or else the last label.",
       .example = "15, 'small', 10, 'medium', 20, 'large'",
       .gives = "medium"},
      {chooser({.name = "Bin", .first_test = 2, .first_label = 1, .tested = Kind::float64, .test = is_within_bound})});
  registry.add(
      {.pig = "org.apache.pig.piggybank.evaluation.decode.BinCond",
       .usage = "condition, label, ..., default",
       .summary = "The label after the first true condition, or else the default.",
       .example = "false, 'small', true, 'medium', 'large'",
       .gives = "medium"},
      {chooser({.name = "BinCond", .first_test = 0, .first_label = 1, .tested = Kind::boolean, .test = is_true})});
  registry.add(
      {.pig = "org.apache.pig.piggybank.evaluation.decode.Decode",
       .usage = "value, candidate, label, ..., default",
       .summary = "The label after the first candidate of the value's type that equals it, or else the default.",
       .example = "2, 1, 'one', 2, 'two', 'many'",
       .gives = "two"},
      {chooser({.name = "Decode", .first_test = 1, .first_label = 2, .test = equals_subject})});
}

}  // namespace trotter
