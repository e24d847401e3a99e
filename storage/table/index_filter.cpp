#include "storage/table/index_filter.hpp"

#include <algorithm>

#include "runtime/text/utf8.hpp"
#include "storage/table/conditions.hpp"
#include "storage/table/index_file.hpp"
#include "udf/core/operations.hpp"
#include "udf/expr/evaluator.hpp"
#include "udf/expr/rewrite.hpp"

namespace trotter::tables {
namespace {

/// Ranges go by bytes, and the core comparisons by UTF-16 units. They agree if either string is ASCII.
bool compares_as_bytes(const ColumnTest& test) {
  const Value& constant = test.constant->value;
  return constant.type() != Kind::string || constant.is_null() || utf8::is_ascii(constant.as<std::string_view>());
}

/// Turns conditions on rows into conditions on the summaries of blocks.
class BlockTests {
 public:
  explicit BlockTests(const IndexFolder& index) : positions_{index.positions()} {
    for (const Type type : index.summary_types()) {
      layout_.emplace_back(static_cast<ColumnId>(layout_.size()), type);
    }
  }

  [[nodiscard]] std::span<const Column> layout() const { return layout_; }

  /// True for each block that may have a row that meets the condition, or null if that is every block.
  ExprPtr operator()(const ExprPtr& condition) const {
    const auto found = condition->columns.size() == 1
                           ? std::ranges::find(positions_, static_cast<size_t>(condition->columns[0]))
                           : positions_.end();
    if (found == positions_.end()) {
      return nullptr;
    }
    const auto summary = std::span{layout_}.subspan(3 * (found - positions_.begin()), 3);
    const auto asks_null = [](const ExprPtr& part) {
      return part->calls(op::is_null) && part->args[0]->kind == ExprKind::column;
    };
    if (asks_null(condition)) {
      return make_column(summary[2]);
    }
    if (condition->calls(op::logical_not) && asks_null(condition->args[0])) {
      return substitute(condition, condition->columns[0], make_column(summary[0]));
    }
    ExprPtr any;
    for (const ColumnTest& test : column_tests(condition)) {
      if (!cast_keeps_order(summary[0].type, test.operand->type) || !compares_as_bytes(test)) {
        return nullptr;
      }
      const ExprPtr possible = may_pass(test, summary[0], summary[1]);
      any = any ? make_or(any, possible) : possible;
    }
    return any;
  }

 private:
  static ExprPtr may_pass(const ColumnTest& test, Column least, Column greatest) {
    const auto compare = [&](Column end, std::string_view comparison) {
      return make_op(comparison, {substitute(test.operand, test.column->column, make_column(end)), test.constant});
    };
    if (test.comparison == op::equal) {
      return make_and(compare(least, op::less_equal), compare(greatest, op::greater_equal));
    }
    return make_or(compare(least, test.comparison), compare(greatest, test.comparison));
  }

  std::span<const size_t> positions_;
  std::vector<Column> layout_;
};

}  // namespace

bool wants_any(const WantedBlocks& blocks, uint64_t start, uint64_t end) {
  for (uint64_t block = start / index_block_bytes; block * index_block_bytes < end; ++block) {
    if (block >= blocks.size() || blocks[block]) {
      return true;
    }
  }
  return false;
}

IndexFilter::IndexFilter(const Table& table, std::span<const ExprPtr> conditions, const Environment& environment)
    : table_{table}, conditions_{conditions}, environment_{environment} {}

std::vector<WantedBlocks> IndexFilter::wanted_blocks(const PartitionFiles& listed) const {
  std::vector<WantedBlocks> wanted(listed.files.size());
  for (const TableIndex& definition : conditions_.empty() ? std::span<const TableIndex>{} : table_.indexes) {
    const IndexFolder index{table_, definition, listed.partition, environment_};
    const BlockTests tests{index};
    const ExprPtr test = relax(conditions_, std::cref(tests));
    if (!test) {
      continue;
    }
    Evaluator evaluator{{&test, 1}, tests.layout(), {}};
    for (size_t file = 0; file < wanted.size(); ++file) {
      Arena arena;
      if (const std::optional<Batch> summary = index.read(listed.files[file], arena)) {
        const Vector passed = evaluator.evaluate(*summary, arena)[0];
        wanted[file].resize(passed.size, true);
        for (size_t block = 0; block < passed.size; ++block) {
          wanted[file][block] = wanted[file][block] && !passed.is_null(block) && passed.values<bool>()[block];
        }
      }
    }
  }
  return wanted;
}

}  // namespace trotter::tables
