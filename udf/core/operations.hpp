#pragma once

#include <string_view>

// The registry names of what the languages spell as syntax. No script can call them by name. Binders cast operands
// to one type first. Unless it says otherwise, an operation gives null when an argument is null.

namespace trotter::op {

/// To `Call::target`, by Pig's rules. Binding throws Error if Pig has no such cast. Anything casts to `dynamic`.
constexpr std::string_view cast = "pig:cast";

// Two numbers of one type, or one for `negate`.
constexpr std::string_view add = "pig:add";
constexpr std::string_view subtract = "pig:subtract";
constexpr std::string_view multiply = "pig:multiply";
constexpr std::string_view divide = "pig:divide";
constexpr std::string_view modulo = "pig:modulo";
constexpr std::string_view negate = "pig:negate";

// Two values of one shape.
constexpr std::string_view equal = "pig:equal";
constexpr std::string_view not_equal = "pig:not_equal";
constexpr std::string_view less = "pig:less";
constexpr std::string_view less_equal = "pig:less_equal";
constexpr std::string_view greater = "pig:greater";
constexpr std::string_view greater_equal = "pig:greater_equal";
/// (text, pattern): whether the whole text matches.
constexpr std::string_view matches = "pig:matches";

constexpr std::string_view logical_not = "core:not";
/// Never null.
constexpr std::string_view is_null = "core:is_null";
/// (condition, message): true, or else it throws Error with the message.
constexpr std::string_view assert_true = "core:assert";

/// (fields...) to the tuple type `Call::target`. Never null.
constexpr std::string_view make_tuple = "core:make_tuple";
/// (tuple, constant int position). Past the end of an open tuple it gives null.
constexpr std::string_view field = "core:field";
/// (value, other): `value`, but null where `other` is.
constexpr std::string_view null_with = "core:null_with";
/// (values of one shape...) to the open tuple or list type `Call::target`. Never null.
constexpr std::string_view make_range = "core:make_range";
/// (open tuples or lists of one shape...): all their elements. A null argument adds none. Never null.
constexpr std::string_view concat_ranges = "core:concat_ranges";
/// (open tuple or list, long start, long count): up to `count` elements from `start` on.
constexpr std::string_view slice_range = "core:slice_range";
/// (open tuple, list or map): the number of elements, as a long.
constexpr std::string_view range_size = "core:range_size";
/// (open tuple or list): the same, except that null becomes one null element.
constexpr std::string_view null_as_element = "core:null_as_element";
/// (list): without repeated elements, in ascending order.
constexpr std::string_view list_distinct = "core:list_distinct";
/// (list of lists): the inner elements.
constexpr std::string_view list_flatten = "core:list_flatten";
/// (map, string key): the value, or null.
constexpr std::string_view map_get = "core:map_get";
/// (map): a list of (key, value) tuples.
constexpr std::string_view map_entries = "core:map_entries";

// Aggregates.
/// (): the number of rows, as a long.
constexpr std::string_view count_rows = "core:count_rows";
/// (value): one of the values.
constexpr std::string_view any_value = "core:any_value";
/// (value): a list of all the values, nulls too, of the type `Call::target`.
constexpr std::string_view collect = "core:collect";
/// (value, keys...), with the options count and then `asc` or `desc[, nulls highest]` for each key: a list of the first
/// `count` values in the keys' order, of the type `Call::target`.
constexpr std::string_view collect_top = "core:collect_top";

}  // namespace trotter::op
