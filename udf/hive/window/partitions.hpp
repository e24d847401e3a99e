#pragma once

#include <functional>

#include "udf/collection/window.hpp"
#include "udf/registry.hpp"

namespace trotter::hive {

/// Gives one value for each element. `lists` is the first argument made compact. `columns` has a row for each element,
/// and a column for each further argument, whether that is a list or a constant.
using WindowKernel = std::function<Vector(const Vector& lists, const Batch& columns, Arena& arena)>;

BoundFunction bind_window(const Call& call, Type element, WindowKernel kernel);

/// The call as a script wrote it: without its first argument, and with elements in place of lists.
Call element_call(const Call& call);

/// The elements of lists that `row_frames` or `range_frames` gave.
inline window::Frames frames_in(const Vector& lists) {
  return {lists.elements().values<Range>(), lists.elements().size};
}

}  // namespace trotter::hive
