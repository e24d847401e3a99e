#include "storage/table/block_filter.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/text/utf8.hpp"
#include "runtime/vector/builder.hpp"
#include "storage/table/conditions.hpp"
#include "udf/core/operations.hpp"
#include "udf/expr/evaluator.hpp"
#include "udf/expr/rewrite.hpp"

namespace trotter::tables {
namespace {

enum Member : uint8_t { least, greatest, has_values, has_nulls, members };

bool is_floating(Type type) {
  return type == Kind::float32 || type == Kind::float64;
}

Value floating(Type type, double number) {
  return type == Kind::float32 ? Value::of(type, static_cast<float>(number)) : Value::of(type, number);
}

/// Ranges go by bytes, and the core comparisons by UTF-16 units. They agree if either string is ASCII.
bool compares_as_bytes(const ColumnTest& test) {
  const Value& constant = test.constant->value;
  return constant.type() != Kind::string || constant.is_null() || utf8::is_ascii(constant.as<std::string_view>());
}

ExprPtr compare(const ColumnTest& test, std::string_view comparison, const ExprPtr& value) {
  return make_op(comparison, {substitute(test.operand, test.column->column, value), test.constant});
}

/// No range says whether there is a NaN.
bool passes_nan(const ColumnTest& test) {
  if (!is_floating(test.column->type)) {
    return false;
  }
  const Value passed =
      evaluate_constant(compare(test, test.comparison, make_constant(floating(test.column->type, NAN))), {});
  return !passed.is_null() && passed.as<bool>();
}

ExprPtr may_pass(const ColumnTest& test, std::span<const Column> range) {
  const ExprPtr low = make_column(range[least]);
  const ExprPtr high = make_column(range[greatest]);
  if (test.comparison == op::equal) {
    return make_and(compare(test, op::less_equal, low), compare(test, op::greater_equal, high));
  }
  return make_or(compare(test, test.comparison, low), compare(test, test.comparison, high));
}

bool asks_null(const ExprPtr& condition) {
  return condition->calls(op::is_null) && condition->args[0]->kind == ExprKind::column;
}

/// Writers take the two zeros to be equal, so a bound of zero becomes `zero`, which is the outer of them.
void append_bound(const Value& bound, double zero, VectorBuilder& bounds) {
  const Type type = bounds.type();
  if (bound.is_null() || bound.type() != type) {
    bounds.append_null();
  } else if (!is_floating(type)) {
    const Vector one = bound.repeat(1, bounds.arena());
    type.is_textual() ? bounds.append_copy(one.text(0)) : bounds.append_from(one, 0);
  } else if (const double number = type == Kind::float32 ? bound.as<float>() : bound.as<double>(); std::isnan(number)) {
    bounds.append_null();
  } else {
    bounds.append_from(floating(type, number == 0 ? zero : number).repeat(1, bounds.arena()), 0);
  }
}

}  // namespace

BlockFilter::BlockFilter(std::span<const ExprPtr> conditions) {
  test_ = relax(conditions, [this](const ExprPtr& condition) { return range_test(condition); });
}

std::span<const Column> BlockFilter::range_of(const Expr& column) {
  const auto position = static_cast<size_t>(column.column);
  const size_t index = std::ranges::find(positions_, position) - positions_.begin();
  if (index == positions_.size()) {
    positions_.push_back(position);
    const Type bound = column.type.is_nested() ? Kind::boolean : column.type;
    for (const Type type : {bound, bound, Type{Kind::boolean}, Type{Kind::boolean}}) {
      layout_.emplace_back(static_cast<ColumnId>(layout_.size()), type);
    }
  }
  return std::span{layout_}.subspan(index * members, members);
}

ExprPtr BlockFilter::range_test(const ExprPtr& condition) {
  if (asks_null(condition)) {
    return make_column(range_of(*condition->args[0])[has_nulls]);
  }
  if (condition->calls(op::logical_not) && asks_null(condition->args[0])) {
    return make_column(range_of(*condition->args[0]->args[0])[has_values]);
  }
  const std::vector<ColumnTest> tests = column_tests(condition);
  const auto is_usable = [](const ColumnTest& test) {
    return !test.column->type.is_nested() && cast_keeps_order(test.column->type, test.operand->type) &&
           compares_as_bytes(test) && !passes_nan(test);
  };
  if (tests.empty() || !std::ranges::all_of(tests, is_usable)) {
    return nullptr;
  }
  const std::span<const Column> range = range_of(*tests[0].column);
  ExprPtr any;
  for (const ColumnTest& test : tests) {
    any = any ? make_or(any, may_pass(test, range)) : may_pass(test, range);
  }
  return make_and(make_column(range[has_values]), any);
}

std::vector<bool> BlockFilter::wanted(size_t blocks,
                                      const std::function<ValueRange(size_t block, size_t position)>& range) const {
  std::vector<bool> wanted(blocks, true);
  if (!test_ || blocks == 0) {
    return wanted;
  }
  Arena arena;
  std::vector<Vector> columns;
  for (const size_t position : positions_) {
    std::vector<VectorBuilder> built;
    for (const Column& member : std::span{layout_}.subspan(columns.size(), members)) {
      built.emplace_back(member.type, arena, blocks);
    }
    for (size_t block = 0; block < blocks; ++block) {
      const ValueRange known = range(block, position);
      append_bound(known.least, -0.0, built[least]);
      append_bound(known.greatest, 0.0, built[greatest]);
      built[has_values].append(known.may_have_values);
      built[has_nulls].append(known.may_have_nulls);
    }
    for (const VectorBuilder& member : built) {
      columns.push_back(member.finish());
    }
  }
  Evaluator evaluator{{&test_, 1}, layout_, {}};
  const Vector passed = evaluator.evaluate({columns, blocks}, arena)[0];
  for (size_t block = 0; block < blocks; ++block) {
    wanted[block] = passed.is_null(block) || passed.values<bool>()[block];
  }
  return wanted;
}

}  // namespace trotter::tables
