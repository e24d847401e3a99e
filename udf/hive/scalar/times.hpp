#pragma once

#include "udf/hive/scalar/forms.hpp"
#include "udf/hive/time_text.hpp"

namespace trotter::hive {

/// Lets an overload's DATE and TIMESTAMP parameters take text too. It is read more freely than a cast reads it: a field
/// that is out of range carries into the next, and what follows the date is ignored unless it is a whole time of day.
Overload reading_text(Overload overload);

/// Several functions give their dates as strings.
Text date_text(int32_t days, Arena& arena);

}  // namespace trotter::hive
