#pragma once

#include <string_view>

// The steps of a window, as functions in FunctionRegistry::hive(). A row stands for a whole partition, and has one list
// for each column. A row's lists are equally long, and each step gives one more such list. Orders and frames number
// the elements of a whole batch, so they must be used within the expression that makes them.

namespace trotter::hive::ops {

/// (keys...), with the option `asc` or `desc`, and then perhaps `, nulls highest`, for each: where each element of the
/// sorted partition comes from.
constexpr std::string_view window_order = "window:order";
/// (list, order): the list in that order.
constexpr std::string_view window_arrange = "window:arrange";

/// (sorted keys, long start, long end): each element's frame. The bounds are constants, which are negative for
/// PRECEDING and 0 for CURRENT ROW. See window::Frame::unbounded.
constexpr std::string_view row_frames = "window:row_frames";
constexpr std::string_view range_frames = "window:range_frames";

/// (frames, arguments...), with the aggregate's name and perhaps `distinct` as options. Each argument is a list or a
/// constant, and has been cast to what the aggregate takes.
constexpr std::string_view window_aggregate = "window:aggregate";

/// The option with which `rank`, `lag` and their kin are called. Before the script's arguments, as lists or
/// constants, `first_value` and `last_value` take the frames, and the others take the sorted keys.
constexpr std::string_view over = "over";

}  // namespace trotter::hive::ops
