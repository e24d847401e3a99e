#pragma once

#include <functional>
#include <optional>

#include "lang/plan/plan.hpp"
#include "operators/operator.hpp"

namespace trotter {

struct SortShape {
  /// One for each key. The batches hold the keys and then the values.
  std::vector<SortOrder> orders;
  /// How many first rows to keep. It is asked once rows arrive.
  std::function<size_t()> limit = [] { return ~0UZ; };
  /// If there is one, each row's number follows its values.
  std::optional<plan::Sort::Numbering> numbering;
};

/// A parallel sample sort that keeps ties in order. Each morsel sorts one range of keys, so output overlaps with it.
Breaker make_sort(SortShape shape);

/// The same for a shape with no keys: it holds rows, and gives them back in their order.
Breaker make_buffer(SortShape shape = {});

/// Pushes a batch of encoded rows, each with its number if there are any.
void push_encoded(std::span<const Type> types, std::span<const char*> rows, std::span<const int64_t> numbers,
                  Worker& worker, Consumer& out);

}  // namespace trotter
