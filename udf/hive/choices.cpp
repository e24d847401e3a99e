// The reference's entries for the functions that compute an argument only for the rows that need it. They have no
// kernels, since the binder builds them from choices.

#include "udf/registry.hpp"

namespace trotter::hive {

void register_choices(FunctionRegistry& registry) {
  registry.add({.hive = "if",
                .usage = "condition, a, b",
                .summary = "The first value if the condition is true, and the second if it is false or NULL.",
                .example = "1 > 2, 'yes', 'no'",
                .gives = "no"},
               {});
  registry.add({.hive = "coalesce",
                .usage = "a, ...",
                .summary = "The first of the values that is not NULL.",
                .example = "NULL, 4, 5",
                .gives = "4"},
               {});
  registry.add({.hive = "nvl",
                .usage = "value, default",
                .summary = "The value, or the default if it is NULL.",
                .example = "NULL, 'none'",
                .gives = "none"},
               {});
}

}  // namespace trotter::hive
