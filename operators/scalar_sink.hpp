#pragma once

#include "operators/operator.hpp"

namespace trotter {

/// Puts the value of the only row in `result`, which is null until then. A second row sets its fault to `too_many`.
std::shared_ptr<Sink> make_scalar_sink(ScalarValue& result, Diagnostic too_many);

/// Drops its rows.
std::shared_ptr<Sink> make_discarding_sink();

}  // namespace trotter
