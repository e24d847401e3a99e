#include "runtime/error.hpp"
#include "runtime/text/value_text.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

template <class Condition>
Vector check_rows(const Batch& arguments, Arena& arena) {
  return tabulate(Kind::boolean, arguments.rows, nullptr, arena, [&](size_t row) {
    if (!arguments[0].is_null(row) && arguments[0].values<Condition>()[row]) {
      return true;
    }
    ByteBuffer message;
    if (arguments.columns.size() > 1) {
      message.append(": ");
      append_text(arguments[1], row, message);
    }
    fail("Assertion violated{}", message.view());
  });
}

/// Pig's condition is a boolean and DataFu's an int; each takes the other's too.
Overload assertion(Kind usual) {
  return {.bind = [usual](const Call& call) -> BoundFunction {
    check_counts(call, 1, 2);
    std::vector<Type> parameters = argument_types(call);
    Type& condition = parameters[0];
    condition = condition.is_untyped() ? usual : condition;
    if (condition != Kind::boolean && condition != Kind::int32) {
      fail("the condition of {} must be of type {}, not {}", call.name, spell(usual), spell(condition));
    }
    return {.result = {.type = Kind::boolean},
            .kernel = condition == Kind::boolean ? check_rows<bool> : check_rows<int32_t>,
            .parameters = parameters,
            .deterministic = false};
  }};
}

}  // namespace

void register_assertions(FunctionRegistry& registry) {
  registry.add({.pig = "Assert",
                .usage = "condition[, message]",
                .summary = "Gives true, or fails the job if the condition is false or null.",
                .example = "true, 'must hold'",
                .gives = "true"},
               {assertion(Kind::boolean)});
  registry.add({.pig = "datafu.pig.util.AssertUDF",
                .aliases = {"datafu.pig.util.Assert"},
                .usage = "number[, message]",
                .summary = "Gives true, or fails the job if the number is 0 or null.",
                .example = "1, 'must hold'",
                .gives = "true"},
               {assertion(Kind::int32)});
}

}  // namespace trotter
