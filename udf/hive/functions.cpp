#include "udf/hive/operations.hpp"
#include "udf/hive/types.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace hive {

// Each family of functions has one file, one declaration here and one line in the list below.

// Casts, operators, mathematics, conditions and collections

// Strings, dates and other scalars

// Aggregates, table functions and windows

namespace {

FunctionRegistry all_functions() {
  FunctionRegistry registry{{.cost = conversion_cost, .cast = ops::cast, .spell = type_name}};

  // Casts, operators, mathematics, conditions and collections

  // Strings, dates and other scalars

  // Aggregates, table functions and windows

  return registry;
}

}  // namespace
}  // namespace hive

const FunctionRegistry& FunctionRegistry::hive() {
  static const FunctionRegistry registry = hive::all_functions();
  return registry;
}

}  // namespace trotter
