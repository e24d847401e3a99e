#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "udf/expr/expr.hpp"

namespace trotter {

/// The values of a plan's scalars. One that could not be had fails only the rows that use it.
struct ScalarValue {
  Value value;
  std::optional<Diagnostic> fault;
};
using Scalars = std::map<ColumnId, ScalarValue>;

/// Computes expressions over batches. One thread uses it at a time.
class Evaluator {
 public:
  /// The batches will hold the columns of `layout`. `scalars` must be complete for these expressions.
  Evaluator(std::span<const ExprPtr> exprs, std::span<const Column> layout, const Scalars& scalars);
  Evaluator(Evaluator&&) noexcept;
  ~Evaluator();

  /// One column for each expression.
  Batch evaluate(const Batch& input, Arena& arena);
  /// The same, for some rows of `input` only.
  Batch evaluate(const Batch& input, Rows rows, Arena& arena);

 private:
  class Program;
  std::unique_ptr<Program> program_;
};

/// Requires that `expr` reads no column.
Value evaluate_constant(const ExprPtr& expr, const Scalars& scalars);

}  // namespace trotter
