#include "udf/registry.hpp"

namespace trotter {

// Each family of functions has one file, one declaration here and one line in the list below.

// Core operations and aggregates

// Casts, arithmetic and comparisons
void register_cast(FunctionRegistry& registry);
void register_arithmetic(FunctionRegistry& registry);
void register_comparisons(FunctionRegistry& registry);

// Mathematics
void register_real_functions(FunctionRegistry& registry);
void register_typed_math_functions(FunctionRegistry& registry);
void register_round_to(FunctionRegistry& registry);
void register_random(FunctionRegistry& registry);
void register_number_checks(FunctionRegistry& registry);

// Strings and mathematics

// Dates and times
void register_calendar_functions(FunctionRegistry& registry);
void register_datetime_conversions(FunctionRegistry& registry);
void register_piggybank_datetime_functions(FunctionRegistry& registry);

// Bags, tuples and maps

// DataFu

const FunctionRegistry& FunctionRegistry::builtin() {
  static const FunctionRegistry* const builtin = [] {
    auto* registry = new FunctionRegistry;
    // Core operations and aggregates

    // Casts, arithmetic and comparisons
    register_cast(*registry);
    register_arithmetic(*registry);
    register_comparisons(*registry);

    // Mathematics
    register_real_functions(*registry);
    register_typed_math_functions(*registry);
    register_round_to(*registry);
    register_random(*registry);
    register_number_checks(*registry);

    // Strings and mathematics

    // Dates and times
    register_calendar_functions(*registry);
    register_datetime_conversions(*registry);
    register_piggybank_datetime_functions(*registry);

    // Bags, tuples and maps

    // DataFu

    return registry;
  }();
  return *builtin;
}

}  // namespace trotter
