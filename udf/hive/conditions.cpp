// The functions that test and choose between values, all of whose arguments are evaluated.

#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/operations.hpp"
#include "udf/hive/cast.hpp"
#include "udf/hive/kernels.hpp"

namespace trotter::hive {
namespace {

Type compared_type(const Call& call) {
  std::optional<Type> type = Type::of(Meaning::null);
  for (const Argument& argument : call.arguments) {
    type = type ? comparison_type(*type, argument.type) : std::nullopt;
  }
  if (!type) {
    refuse_arguments(call, "values that can be compared");
  }
  return *type;
}

/// `comparison` holds where its first argument is to replace its second.
BoundFunction bind_extreme(const Call& call, std::string_view comparison) {
  check_counts(call, 2, any_number);
  const Type type = compared_type(call);
  // As bytes, strings are in Hive's order.
  const Type order = is_text(type) ? Kind::bytes : type;
  return {.result = {.type = type},
          .kernel =
              [replaces = bind_builtin(comparison, {order, order}).kernel](const Batch& arguments, Arena& arena) {
                Vector best = arguments[0];
                for (const Vector& next : arguments.columns.subspan(1)) {
                  const Vector sides[] = {next, best};
                  const Batch pair{sides, arguments.rows};
                  const Vector verdicts = replaces(pair, arena);
                  best = choose_columns(pair, arena, [&](size_t row) {
                    return verdicts.is_null(row) ? no_row : uint32_t{!verdicts.values<bool>()[row]};
                  });
                }
                return best;
              },
          .parameters = std::vector(call.arguments.size(), type),
          .cheap = !type.is_nested()};
}

BoundFunction bind_nullif(const Call& call) {
  check_counts(call, 2, 2);
  const Type type = call.arguments[0].type;
  const Type compared = compared_type(call);
  return {.result = {.type = type},
          .kernel =
              [cast = bind_cast(type, compared, call.environment),
               equal = bind_builtin(op::equal, {compared, compared}).kernel](const Batch& arguments, Arena& arena) {
                const Vector sides[] = {cast(arguments[0], arena), arguments[1]};
                auto* nulls = arena.allocate_zeroed<uint8_t>(arguments.rows);
                for (const uint32_t row : true_rows(equal({sides, arguments.rows}, arena), arena)) {
                  nulls[row] = 1;
                }
                return with_nulls(arguments[0], nulls, arena);
              },
          .parameters = {type, compared},
          .cheap = !type.is_nested()};
}

BoundFunction bind_assert_true(const Call& /*call*/) {
  const Type nothing = Type::of(Meaning::null);
  return {.result = {.type = nothing},
          .kernel =
              [nothing](const Batch& arguments, Arena& arena) {
                if (true_rows(arguments[0], arena).size() < arguments.rows) {
                  fail("assert_true: assertion failed");
                }
                return null_vector(nothing, arguments.rows, arena);
              },
          .deterministic = false};
}

/// A test that is never null. `holds(vector, row)` is asked about null rows too.
template <class Holds>
Overload test_of(std::optional<std::vector<Type>> parameters, Holds holds) {
  return {.parameters = std::move(parameters), .bind = [holds](const Call& call) {
            check_counts(call, 1, 1);
            const auto kernel = [holds](const Batch& arguments, Arena& arena) {
              return tabulate(Kind::boolean, arguments.rows, nullptr, arena,
                              [&](size_t row) { return holds(arguments[0], row); });
            };
            return BoundFunction{.result = {.type = Kind::boolean}, .kernel = kernel, .cheap = true};
          }};
}

Overload null_test(bool wanted) {
  return test_of({}, [wanted](const Vector& values, size_t row) { return values.is_null(row) == wanted; });
}

Overload truth_test(bool truth, bool wanted) {
  return test_of({{Kind::boolean}}, [=](const Vector& values, size_t row) {
    return (!values.is_null(row) && values.values<bool>()[row] == truth) == wanted;
  });
}

}  // namespace

void register_conditions(FunctionRegistry& registry) {
  registry.add({.hive = "greatest",
                .usage = "a, b, ...",
                .summary = "The greatest of the values, or NULL if any is.",
                .example = "3, 7, -5",
                .gives = "7"},
               {{.bind = [](const Call& call) { return bind_extreme(call, op::greater); }}});
  registry.add({.hive = "least",
                .usage = "a, b, ...",
                .summary = "The least of the values, or NULL if any is.",
                .example = "3, 7, -5",
                .gives = "-5"},
               {{.bind = [](const Call& call) { return bind_extreme(call, op::less); }}});
  registry.add({.hive = "nullif",
                .usage = "a, b",
                .summary = "NULL if the values are equal, and otherwise the first.",
                .example = "1, 1",
                .gives = "NULL"},
               {{.bind = bind_nullif}});
  registry.add({.hive = "assert_true",
                .usage = "condition",
                .summary = "NULL if the condition is true. Otherwise it stops the query.",
                .example = "true",
                .gives = "NULL"},
               {{.parameters = {{Kind::boolean}}, .bind = bind_assert_true}});
  const auto add_test = [&](std::string_view name, std::string_view summary, std::string_view gives, Overload test) {
    registry.add({.hive = name, .usage = "value", .summary = summary, .example = "NULL", .gives = gives},
                 {std::move(test)});
  };
  add_test("isnull", "Whether the value is NULL.", "true", null_test(true));
  add_test("isnotnull", "Whether the value is not NULL.", "false", null_test(false));
  add_test("istrue", "Whether a BOOLEAN is true.", "false", truth_test(true, true));
  add_test("isnottrue", "Whether a BOOLEAN is false or NULL.", "true", truth_test(true, false));
  add_test("isfalse", "Whether a BOOLEAN is false.", "false", truth_test(false, true));
  add_test("isnotfalse", "Whether a BOOLEAN is true or NULL.", "true", truth_test(false, false));
}

}  // namespace trotter::hive
