#include "storage/parquet/module/row_sieve.hpp"

#include <algorithm>

#include "udf/expr/rewrite.hpp"

namespace trotter::parquet {

RowSieve::RowSieve(std::span<const ExprPtr> conditions, std::span<const size_t> positions,
                   std::span<const Field> layout)
    : tested_(positions.size()) {
  const auto index_of = [&](ColumnId id) -> size_t {
    return std::ranges::find(positions, static_cast<size_t>(id)) - positions.begin();
  };
  std::vector<ExprPtr> cheap;
  for (const ExprPtr& condition : conditions) {
    if (condition->cheap && condition->deterministic && condition->scalars.empty() &&
        std::ranges::all_of(condition->columns, [&](ColumnId id) { return index_of(id) < positions.size(); })) {
      cheap.push_back(condition);
      for (const ColumnId id : condition->columns) {
        tested_[index_of(id)] = true;
      }
    }
  }
  if (cheap.empty() || !std::ranges::contains(tested_, false)) {
    return;
  }
  std::vector<Column> columns;
  for (size_t i = 0; i < positions.size(); ++i) {
    if (tested_[i]) {
      columns.emplace_back(static_cast<ColumnId>(positions[i]), layout[positions[i]].type);
    }
  }
  const ExprPtr all = conjunction(cheap);
  evaluator_.emplace(std::span{&all, 1}, columns, Scalars{});
}

std::optional<Rows> RowSieve::sift(const Batch& batch, Arena& arena) {
  if (!evaluator_ || rest_ > 0) {
    rest_ -= static_cast<size_t>(rest_ > 0);
    return std::nullopt;
  }
  auto* const columns = arena.allocate<Vector>(tested_.size());
  size_t count = 0;
  for (size_t i = 0; i < tested_.size(); ++i) {
    if (tested_[i]) {
      columns[count++] = batch[i];
    }
  }
  const Rows passed = true_rows(evaluator_->evaluate({{columns, count}, batch.rows}, arena)[0], arena);
  // Reading one row costs about as much as reading this many together.
  constexpr size_t single_row_cost = 24;
  constexpr size_t longest_rest = 16;
  if (passed.size() * single_row_cost <= batch.rows + single_row_cost) {
    next_rest_ = 0;
    return passed;
  }
  rest_ = next_rest_;
  next_rest_ = std::min(2 * next_rest_ + 1, longest_rest);
  return std::nullopt;
}

}  // namespace trotter::parquet
