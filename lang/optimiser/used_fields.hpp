#pragma once

#include "lang/plan/structure.hpp"
#include "storage/table/field_use.hpp"

namespace trotter::plan {

/// What the plan reads of a scan's tuples. It lists only positions that hold tuples.
FieldUse used_fields(const Plan& plan, const Graph& graph, const Scan& scan);

}  // namespace trotter::plan
