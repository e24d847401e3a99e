#pragma once

#include <cstddef>

#include "udf/hive/aggregate/parts.hpp"

namespace trotter::hive {

/// Takes doubles that are not null, and gives for each group a list of at most `bins` tuples (centre, count), both
/// doubles, in ascending order. It is exact if there are no more distinct values than bins; otherwise the nearest bins
/// are joined, after Ben-Haim and Tom-Tov. Its memory for a group is bounded.
AggregatorPtr make_histogram(size_t bins);

}  // namespace trotter::hive
