#include "app/check/hive_names.hpp"

#include <set>

namespace trotter::check {
namespace {

using namespace hive::ast;

struct Walk {
  void all(const auto&... parts) { ((*this)(parts), ...); }

  template <class Node>
  void operator()(const std::vector<Node>& nodes) {
    for (const Node& node : nodes) {
      all(node);
    }
  }
  template <class Node>
  void operator()(const std::optional<Node>& node) {
    node ? all(*node) : void();
  }
  template <class Node>
  void operator()(const std::shared_ptr<const Node>& node) {
    node ? all(*node) : void();
  }
  template <class... Nodes>
  void operator()(const std::variant<Nodes...>& node) {
    std::visit(*this, node);
  }

  void operator()(const Expr& expr) {
    if (expr.kind == ExprKind::call) {
      names.calls.push_back(&expr);
    }
    all(expr.operands, expr.window, expr.query);
  }
  void operator()(const std::vector<CommonTable>& tables) {
    // One may use another that comes later.
    for (const CommonTable& table : tables) {
      common_tables.insert(table.name.text);
    }
    for (const CommonTable& table : tables) {
      all(table.query);
    }
  }
  void operator()(const TableSource& source) {
    if (!source.table.database.empty() || !common_tables.contains(source.table.name)) {
      names.tables.push_back(&source.table);
    }
  }
  void operator()(const TableTarget& target) { names.tables.push_back(&target.table); }

  void operator()(const Window& window) { all(window.partition_by, window.order_by); }
  void operator()(const SortKey& key) { all(key.expr); }
  void operator()(const SelectItem& item) { all(item.expr); }
  void operator()(const GroupBy& group_by) { all(group_by.keys, group_by.sets); }
  void operator()(const Source& source) { all(source.value); }
  void operator()(const QuerySource& source) { all(source.query); }
  void operator()(const JoinSource& join) { all(join.left, join.right, join.condition); }
  void operator()(const LateralView& view) { all(view.input, view.call); }
  void operator()(const Select& select) {
    all(select.items, select.from, select.where, select.group_by, select.having, select.qualify);
  }
  void operator()(const Values& values) { all(values.rows); }
  void operator()(const SetOperation& operation) { all(operation.inputs); }
  void operator()(const NestedQuery& nested) { all(nested.query); }
  void operator()(const Query& query) {
    all(query.with, query.body, query.order_by, query.distribute_by, query.sort_by);
  }
  void operator()(const InsertBranch& branch) { all(branch.target, branch.query); }
  void operator()(const Insert& insert) { all(insert.with, insert.branches); }
  void operator()(const CreateTable& create) { all(create.query); }
  void operator()(const CreateView& create) { all(create.query); }
  /// Other statements name too little for more than their first error to matter.
  void operator()(const auto& /*other*/) {}

  HiveNames names;
  std::set<std::string> common_tables;
};

}  // namespace

HiveNames names_in(const Statement& statement) {
  Walk walk;
  walk(statement.value);
  return std::move(walk.names);
}

}  // namespace trotter::check
