#pragma once

#include <optional>
#include <span>
#include <vector>

#include "udf/expr/evaluator.hpp"

namespace trotter::parquet {

/// Tests a scan's cheap conditions on their own columns, so that the others need be read only for the rows that pass.
/// The plan tests them again, so it rests while they leave too many rows to repay that. One thread uses it.
class RowSieve {
 public:
  /// `positions` are those of the scan's columns, and the ids in the conditions.
  RowSieve(std::span<const ExprPtr> conditions, std::span<const size_t> positions, std::span<const Field> layout);

  /// Whether it needs the scan's column with this index.
  [[nodiscard]] bool tests(size_t column) const { return tested_[column]; }

  /// The rows that pass, or nothing if all are to be read. Only the columns that it tests need be there.
  std::optional<Rows> sift(const Batch& batch, Arena& arena);

 private:
  std::vector<bool> tested_;
  std::optional<Evaluator> evaluator_;
  size_t rest_ = 0;
  size_t next_rest_ = 0;
};

}  // namespace trotter::parquet
