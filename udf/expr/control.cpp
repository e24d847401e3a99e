#include "udf/expr/control.hpp"

#include <algorithm>

#include "runtime/vector/key_sort.hpp"

namespace trotter {
namespace {

const uint8_t* nulls_or_zeros(const Vector& vector, Arena& arena) {
  return vector.nulls ? vector.nulls : arena.allocate_zeroed<uint8_t>(vector.size);
}

/// The rows where `keep(value, is_null)` is 1.
template <class Keep>
Rows rows_where(const Vector& condition, Arena& arena, Keep keep) {
  const auto* values = condition.values<uint8_t>();
  const uint8_t* nulls = nulls_or_zeros(condition, arena);
  auto* marks = arena.allocate<uint8_t>(condition.size);
  for (size_t row = 0, rows = condition.size; row < rows; ++row) {
    marks[row] = keep(values[row], nulls[row]);
  }
  return true_rows({.type = Kind::boolean, .size = condition.size, .data = marks}, arena);
}

Vector select_elements(const Vector& compact, const Vector& condition, Arena& arena) {
  const Rows kept = true_rows(condition, arena);
  const auto ranges = arena.allocate_span<Range>(compact.size);
  uint32_t next = 0;
  for (size_t row = 0; row < compact.size; ++row) {
    const uint32_t start = next;
    while (next < kept.size() && kept[next] < compact.range(row).end()) {
      ++next;
    }
    ranges[row] = {start, next - start};
  }
  return ranged_vector(compact.type, ranges, compact.nulls, take(compact.elements(), kept, arena), arena);
}

Vector reduce_elements(const Aggregator& aggregator, const Vector& compact, const Batch& values, Arena& arena) {
  const size_t stride = (aggregator.state_size() + 7) & ~7UZ;
  char* states = arena.allocate_zeroed<char>(compact.size * stride);
  const auto row_states = arena.allocate_span<char*>(compact.size);
  const auto element_states = arena.allocate_span<char*>(values.rows);
  for (size_t row = 0; row < compact.size; ++row) {
    row_states[row] = states + row * stride;
    std::ranges::fill(element_states.subspan(compact.range(row).start, compact.range(row).size), row_states[row]);
  }
  if (values.rows > 0) {
    Arena scratch{arena.budget()};
    aggregator.update({element_states}, values, arena, scratch);
  }
  return with_nulls(aggregator.finish({row_states}, arena), compact.nulls, arena);
}

}  // namespace

Vector combine_logic(bool decisive, const Vector& left, const Vector& right, Arena& arena) {
  const size_t rows = left.size;
  const auto* a = left.values<uint8_t>();
  const auto* b = right.values<uint8_t>();
  const uint8_t* a_nulls = nulls_or_zeros(left, arena);
  const uint8_t* b_nulls = nulls_or_zeros(right, arena);
  const uint8_t flip = !decisive;
  auto* __restrict values = arena.allocate<uint8_t>(rows);
  auto* __restrict nulls = arena.allocate<uint8_t>(rows);
  for (size_t row = 0; row < rows; ++row) {
    const uint8_t decided = (((a[row] ^ flip) & ~a_nulls[row]) | ((b[row] ^ flip) & ~b_nulls[row])) & 1;
    values[row] = decided ^ flip;
    nulls[row] = (a_nulls[row] | b_nulls[row]) & ~decided;
  }
  return {.type = Kind::boolean, .size = rows, .data = values, .nulls = std::memchr(nulls, 1, rows) ? nulls : nullptr};
}

Rows undecided_rows(bool decisive, const Vector& left, Arena& arena) {
  return rows_where(left, arena, [decisive](uint8_t value, uint8_t is_null) { return (value ^ decisive) | is_null; });
}

Rows false_rows(const Vector& condition, Arena& arena) {
  return rows_where(condition, arena, [](uint8_t value, uint8_t is_null) { return (value | is_null) ^ 1; });
}

Vector interleave(std::span<const Vector> parts, std::span<const Rows> places, size_t rows, Arena& arena) {
  const auto sources = arena.allocate_span<uint32_t>(rows);
  std::ranges::fill(sources, no_row);
  uint32_t next = 0;
  for (const Rows part : places) {
    for (const uint32_t row : part) {
      sources[row] = next++;
    }
  }
  const Vector all = concatenate(parts, arena);
  return next == rows ? take(all, sources, arena) : take_or_null(all, sources, arena);
}

Vector apply_lambda(const Expr& lambda, const Vector& compact, const Batch& values, Arena& arena) {
  const std::span ranges{compact.values<Range>(), compact.size};
  const auto with_elements = [&](const Vector& elements) {
    return ranged_vector(lambda.type, ranges, compact.nulls, elements, arena);
  };
  switch (lambda.kind) {
    case ExprKind::transform: return with_elements(values[0]);
    case ExprKind::select: return select_elements(compact, values[0], arena);
    case ExprKind::sort:
      return with_elements(rearrange(
          compact.elements(), sort_within_ranges(ranges, sort_keys(values, lambda.orders, arena), arena), arena));
    default: return reduce_elements(*lambda.function->bound.aggregator, compact, values, arena);
  }
}

}  // namespace trotter
