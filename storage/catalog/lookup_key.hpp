#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// How a catalog indexes partition values, which are text, so that `month = 1` finds `month=01`.

namespace trotter {

/// One spelling for all that equal `value` in this type, or in one that a string is cast to when compared. It is ""
/// where only a cast could tell, and every search includes those partitions.
std::string lookup_key(std::string_view type, std::string_view value);

/// The keys of all partitions that may equal one of `values`, or none if an index cannot tell.
std::vector<std::string> keys_to_search(std::string_view type, std::span<const std::string> values);

}  // namespace trotter
