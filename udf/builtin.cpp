#include "udf/registry.hpp"

namespace trotter {

// Each family of functions has one file, one declaration here and one line in the list below.

// Core operations and aggregates

// Casts, arithmetic and comparisons

// Strings and mathematics

// Dates and times

// Bags, tuples and maps

// DataFu

const FunctionRegistry& FunctionRegistry::builtin() {
  static const FunctionRegistry* const builtin = [] {
    auto* registry = new FunctionRegistry;
    // Core operations and aggregates

    // Casts, arithmetic and comparisons

    // Strings and mathematics

    // Dates and times

    // Bags, tuples and maps

    // DataFu

    return registry;
  }();
  return *builtin;
}

}  // namespace trotter
