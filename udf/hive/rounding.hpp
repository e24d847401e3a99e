#pragma once

#include "udf/function.hpp"

namespace trotter::hive {

/// `trunc(number[, places])`, which cuts toward zero. It shares its name with a function of dates.
BoundFunction bind_number_trunc(const Call& call);

}  // namespace trotter::hive
