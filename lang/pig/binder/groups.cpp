// GROUP, CUBE and DISTINCT.

#include <algorithm>

#include "lang/pig/binder/keys.hpp"
#include "lang/pig/binder/scope.hpp"
#include "lang/pig/binder/statements.hpp"
#include "udf/core/operations.hpp"

namespace trotter::pig::binding {
namespace {

constexpr size_t most_groupings = 1 << 16;

/// Groups each input by its keys. The field `group` is made of the first keys, one for each field of `shown`.
/// With no keys it is GROUP ALL.
Relation collect_groups(Script& script, std::span<const Relation> inputs, const std::vector<std::vector<ExprPtr>>& keys,
                        const Row& shown) {
  plan::Aggregate aggregate{.keys = plan::new_columns(script.plan, keys[0])};
  std::vector<ExprPtr> key_values = column_values(aggregate.keys);
  key_values.resize(std::min(key_values.size(), shown.terms().size()));
  const Row key = shown.with_values(key_values);

  std::vector<Term> terms{{"group", key.terms().size() == 1 ? key.at(0).expr : key.tuple()}};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ExprPtr tuple = inputs[i].row.tuple();
    const Column bag{script.plan.new_column(), Type::list(tuple->type)};
    const auto null_group = static_cast<uint32_t>(i);
    aggregate.inputs.push_back(
        {inputs[i].node, keys[i], {{bag.id, bind_op(op::collect, {tuple}, bag.type)}}, null_group});
    terms.push_back({inputs[i].name, make_column(bag)});
  }
  return {script.plan.add(std::move(aggregate)), Row{std::move(terms)}};
}

/// For each dimension, whether one grouping of a CUBE keeps it.
using Mask = std::vector<bool>;

/// Each of `masks` followed by each grouping of `count` more dimensions.
std::vector<Mask> extend(const std::vector<Mask>& masks, size_t count, bool rollup) {
  const size_t choices = rollup ? count + 1 : size_t{1} << std::min<size_t>(count, 32);
  if (masks.size() * choices > most_groupings) {
    fail("a CUBE may have at most {} groupings", most_groupings);
  }
  std::vector<Mask> extended;
  for (const Mask& start : masks) {
    for (size_t choice = 0; choice < choices; ++choice) {
      Mask& mask = extended.emplace_back(start);
      for (size_t i = 0; i < count; ++i) {
        mask.push_back(rollup ? i + choice < count : (choice >> (count - 1 - i)) % 2 == 0);
      }
    }
  }
  return extended;
}

ExprPtr mask_list(const std::vector<Mask>& masks) {
  std::vector<ExprPtr> tuples;
  for (const Mask& mask : masks) {
    std::vector<ExprPtr> flags;
    for (const bool kept : mask) {
      flags.push_back(boolean_constant(kept));
    }
    tuples.push_back(make_tuple(std::move(flags)));
  }
  const Type type = Type::list(tuples[0]->type);
  return make_op(op::make_range, std::move(tuples), type);
}

struct Dimensions {
  std::vector<size_t> positions;
  std::vector<Mask> masks{Mask{}};
};

Dimensions bind_dimensions(const Scope& scope, const ast::Cube& cube) {
  Dimensions all;
  for (const ast::CubeDimensions& group : cube.groups) {
    const size_t before = all.positions.size();
    for (const ast::Expr& dimension : group.dimensions) {
      for (const size_t position : scope.positions(dimension)) {
        if (std::ranges::contains(all.positions, position)) {
          fail_at(dimension.span, "this field is a dimension already");
        }
        all.positions.push_back(position);
      }
    }
    all.masks = extend(all.masks, all.positions.size() - before, group.rollup);
  }
  return all;
}

}  // namespace

Relation bind(Script& script, const ast::Group& group, const ast::Operator& op) {
  const std::string strategy = check_strategy(group.strategy, {"regular", "collected", "merge"});
  const std::vector<Relation> inputs = bind_keyed_inputs(script, group.inputs);
  const std::vector<Row> key_rows = bind_keys(script, group.inputs, inputs);
  const bool all = std::ranges::all_of(group.inputs, [](const ast::KeyedInput& input) { return input.keys.empty(); });

  std::vector<std::vector<ExprPtr>> keys(inputs.size());
  for (size_t i = 0; i < inputs.size() && !all; ++i) {
    keys[i] = key_rows[i].values();
    if (inputs.size() > 1 && keys[i].size() == 1 && keys[i][0]->type == Kind::tuple) {
      // A null within a tuple keeps the inputs apart too, so its fields are keys as well.
      std::ranges::copy(key_parts(key_rows[i]), std::back_inserter(keys[i]));
    }
  }
  Relation result = collect_groups(script, inputs, keys, key_rows[0]);
  result.row.check_distinct_names(op.span);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (group.inputs[i].inner && inputs.size() > 1) {
      result.node = script.plan.add(plan::Filter{result.node, negation(is_empty(result.row.at(i + 1).expr))});
    }
  }
  if (strategy != "collected" && strategy != "merge") {
    result.stage = all ? Stage{.shuffled = true, .parallel = 1} : shuffle(op);
  }
  return result;
}

Relation bind(Script& script, const ast::Cube& cube, const ast::Operator& op) {
  const Relation input = bind_input(script, cube.input);
  if (!input.row.has_schema()) {
    fail_at(op.span, "CUBE needs an input with a schema");
  }
  const Dimensions dimensions = bind_dimensions(Scope{script, input}, cube);
  const Loop mask = script.loop_over(mask_list(dimensions.masks));

  Computation masked{script.plan};
  std::vector<Term> terms;
  std::vector<ExprPtr> hidden_keys;
  for (const size_t position : dimensions.positions) {
    Term dimension = input.row.at(position);
    const Type type = dimension.type();
    const ExprPtr kept = make_field(mask.variable(), terms.size());
    // Null marks a subtotal, so a null in the data becomes 'unknown'. A type that cannot say so still keeps it apart.
    if (type == Kind::string || type.is_untyped()) {
      const ExprPtr unknown =
          make_cast(text_constant("unknown", type == Kind::bytes ? Kind::bytes : Kind::string), type);
      dimension.expr = make_choose(is_null(dimension.expr), unknown, dimension.expr);
    } else {
      hidden_keys.push_back(masked.column(make_and(kept, is_null(dimension.expr))));
    }
    terms.push_back({dimension.name, masked.column(make_choose(kept, dimension.expr, null_of(type)))});
  }
  const Row shown{terms};
  std::vector<ExprPtr> keys = shown.values();
  keys.insert(keys.end(), hidden_keys.begin(), hidden_keys.end());
  for (size_t i = 0; i < input.row.terms().size(); ++i) {
    if (!std::ranges::contains(dimensions.positions, i)) {
      terms.push_back(input.row.at(i));
    }
  }

  const Relation rows{.node = masked.finish(script.plan.add(plan::Unnest{input.node, mask.list, mask.element})),
                      .row = Row{std::move(terms)},
                      .name = "cube"};
  Relation result = collect_groups(script, {&rows, 1}, {keys}, shown);
  result.stage = shuffle(op);
  return result;
}

Relation bind(Script& script, const ast::Distinct& distinct, const ast::Operator& op) {
  const Relation input = bind_input(script, distinct.input);
  const std::vector<ExprPtr> values = input.row.values();
  const std::vector<Column> columns = plan::new_columns(script.plan, values);
  return {script.plan.add(plan::Aggregate{.inputs = {{input.node, values}}, .keys = columns}),
          input.row.with_values(column_values(columns)), shuffle(op)};
}

}  // namespace trotter::pig::binding
