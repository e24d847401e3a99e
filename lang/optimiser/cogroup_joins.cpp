#include <algorithm>
#include <array>

#include "lang/optimiser/rules.hpp"
#include "udf/core/operations.hpp"

namespace trotter::plan {
namespace {

bool is_column(const ExprPtr& expr, ColumnId id) {
  return expr->kind == ExprKind::column && expr->column == id;
}

/// Whether a condition holds exactly when `count` is 0 (true) or exactly when it is not (false).
std::optional<bool> asks_for_empty(const ExprPtr& condition, ColumnId count) {
  if (condition->calls(op::logical_not)) {
    return asks_for_empty(condition->args[0], count).transform(std::logical_not{});
  }
  const bool equal = condition->calls(op::equal);
  if ((equal || condition->calls(op::not_equal) || condition->calls(op::greater)) &&
      is_column(condition->args[0], count) && condition->args[1]->value == Value::of(Kind::int64, int64_t{0})) {
    return equal;
  }
  return std::nullopt;
}

/// What the nodes just after a COGROUP do with one input.
struct Side {
  /// The node that flattens its bag, and the element that the bag would have held.
  std::optional<NodeId> unnest;
  ExprPtr element;
  std::optional<bool> empty;
  std::vector<ColumnId> counts;
};

class CogroupMatcher {
 public:
  CogroupMatcher(Plan& plan, const Graph& graph) : plan_{plan}, graph_{graph} {
    for (const NodeId id : graph.order()) {
      const auto* filter = plan.get_if<Filter>(id);
      for (const ExprPtr& expr : filter ? conjuncts(filter->condition) : expressions(plan[id])) {
        for (const ColumnId column : expr->columns) {
          ++reads_[column];
        }
      }
    }
  }

  void try_join(NodeId id) {
    const auto* found = plan_.get_if<Aggregate>(id);
    if (!found || found->inputs.size() != 2 || found->keys.empty() ||
        found->inputs[0].null_group == found->inputs[1].null_group) {
      return;
    }
    const Aggregate cogroup = *found;
    const std::array sides{study(id, cogroup.inputs[0]), study(id, cogroup.inputs[1])};
    if (!sides[0] || !sides[1]) {
      return;
    }
    const size_t left = sides[0]->unnest ? 0 : 1;
    const Side& kept = *sides[left];
    const Side& other = *sides[1 - left];
    if (kept.unnest && kept.empty != true && (other.unnest ? other.empty != true : other.empty.has_value())) {
      replace(id, cogroup.keys, cogroup.inputs[left], kept, cogroup.inputs[1 - left], other);
    }
  }

 private:
  /// Nothing if the input's measures are used in any other way than to flatten its bag or ask whether it is empty.
  std::optional<Side> study(NodeId id, const Aggregate::Input& input) {
    Side side;
    for (const Aggregate::Measure& measure : input.measures) {
      const std::string& function = measure.aggregate.function->name;
      size_t uses = 0;
      for (NodeId next = id; graph_.consumers(next).size() == 1 && !measure.filter;) {
        next = graph_.consumers(next)[0];
        if (const auto* filter = plan_.get_if<Filter>(next); filter && filter->condition->deterministic) {
          for (const ExprPtr& condition : conjuncts(filter->condition)) {
            const auto empty = function == op::count_rows ? asks_for_empty(condition, measure.id) : std::nullopt;
            if (empty && side.empty != !*empty) {
              side.empty = empty;
              ++uses;
            }
          }
        } else if (const auto* unnest = plan_.get_if<Unnest>(next); unnest && unnest->list->deterministic) {
          const ExprPtr& list = unnest->list->calls(op::null_as_element) ? unnest->list->args[0] : unnest->list;
          if (function == op::collect && is_column(list, measure.id) && !side.unnest) {
            side.unnest = next;
            side.element = measure.aggregate.args[0];
            ++uses;
          }
        } else if (const auto* compute = plan_.get_if<Compute>(next);
                   !compute || !std::ranges::all_of(compute->assignments, &Expr::deterministic, &Assignment::expr)) {
          break;
        }
      }
      if (uses != reads_[measure.id]) {
        return std::nullopt;
      }
      if (function == op::count_rows) {
        side.counts.push_back(measure.id);
      }
    }
    return side;
  }

  /// The COGROUP becomes a join, under a Union that gives its columns their old ids and hides the inputs' own.
  void replace(NodeId id, const std::vector<Column>& keys, const Aggregate::Input& left, const Side& kept,
               const Aggregate::Input& right, Side other) {
    Union renamed{.inputs = {{right.node, right.keys}}};
    if (other.unnest) {
      renamed.inputs[0].values.push_back(other.element);
    }
    std::vector<ExprPtr> right_keys;
    for (const ExprPtr& value : renamed.inputs[0].values) {
      right_keys.push_back(make_column(renamed.columns.emplace_back(plan_.new_column(), value->type)));
    }
    other.element = right_keys.back();
    right_keys.resize(keys.size());
    const JoinKind kind = other.unnest ? JoinKind::inner : *other.empty ? JoinKind::anti : JoinKind::semi;
    const NodeId join = plan_.add(Join{left.node, plan_.add(std::move(renamed)), left.keys, right_keys, kind});

    Union result{{{join, left.keys}}, keys};
    const auto give = [&](Column column, ExprPtr value) {
      result.columns.push_back(column);
      result.inputs[0].values.push_back(std::move(value));
    };
    for (const Side& side : {kept, other}) {
      for (const ColumnId count : side.counts) {
        give({count, Kind::int64}, make_constant(Value::of(Kind::int64, int64_t{side.empty != true})));
      }
      if (side.unnest) {
        const Unnest unnest = *plan_.get_if<Unnest>(*side.unnest);
        give(unnest.element, side.element);
        plan_[*side.unnest] = Compute{unnest.input};
      }
    }
    plan_[id] = std::move(result);
  }

  Plan& plan_;
  const Graph& graph_;
  /// How many expressions read each column, counting each part of a filter's AND.
  std::map<ColumnId, size_t> reads_;
};

}  // namespace

/// A COGROUP of two whose bags are only flattened or tested for emptiness is an inner, semi or anti join.
void turn_cogroups_into_joins(Plan& plan, const Graph& graph) {
  // A command may count on getting each key's rows together, which a join does not keep.
  if (std::ranges::any_of(graph.order(), [&](NodeId id) { return plan.get_if<Stream>(id) != nullptr; })) {
    return;
  }
  CogroupMatcher matcher{plan, graph};
  for (const NodeId id : graph.order()) {
    matcher.try_join(id);
  }
}

}  // namespace trotter::plan
