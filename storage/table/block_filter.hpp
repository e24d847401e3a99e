#pragma once

#include <functional>
#include <span>
#include <vector>

#include "udf/expr/expr.hpp"

namespace trotter::tables {

/// What is known of one column within one block of rows, such as a stripe or a row group. The default knows nothing.
struct ValueRange {
  /// Bounds on the values other than NaN, in the type that the conditions give the column. Text goes by bytes. One that
  /// is null, NaN or of another type is unknown.
  Value least;
  Value greatest;
  bool may_have_values = true;
  bool may_have_nulls = true;
};

/// Tests a scan's conditions against what is known of blocks. Any thread may use it.
class BlockFilter {
 public:
  /// The conditions' column ids are positions.
  explicit BlockFilter(std::span<const ExprPtr> conditions);

  /// The columns whose ranges could rule a block out. There may be none.
  [[nodiscard]] std::span<const size_t> positions() const { return positions_; }

  /// For each block, whether it may hold a row that meets the conditions. It asks only about `positions`.
  [[nodiscard]] std::vector<bool> wanted(size_t blocks,
                                         const std::function<ValueRange(size_t block, size_t position)>& range) const;

 private:
  /// A condition on ranges that is false only if no row can meet this one, or null.
  ExprPtr range_test(const ExprPtr& condition);
  /// The columns that stand for the members of its ValueRange, in their order.
  std::span<const Column> range_of(const Expr& column);

  std::vector<size_t> positions_;
  std::vector<Column> layout_;
  ExprPtr test_;
};

}  // namespace trotter::tables
