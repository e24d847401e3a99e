#include "lang/pig/syntax/grammar/config.hpp"

namespace trotter::pig::grammar {
namespace {

using namespace ast;

std::optional<Name> read_previous_relation(Iterator& at) {
  return at->key == "@" ? std::optional{Name{"@", at++->span}} : std::nullopt;
}

constexpr Terminal previous_relation{read_previous_relation, "@", false};
constexpr Terminal class_name{read_class_name, "a class"};
constexpr Terminal schema{read_schema, "a schema"};

constexpr auto nest = [](auto& context) {
  Operator& nested = x3::_attr(context);
  x3::_val(context) = {.alias = {.span = nested.span}, .nested = std::make_shared<const Operator>(std::move(nested))};
};

/// The parentheses of `BY (a, b)` hold several keys, not one that is a tuple.
constexpr auto take_keys = [](auto& context) {
  Expr& key = x3::_attr(context);
  if (key.kind == ExprKind::tuple && !key.operands.empty()) {
    x3::_val(context).keys = std::move(key.operands);
  } else {
    x3::_val(context).keys.push_back(std::move(key));
  }
};

}  // namespace

constexpr x3::rule<struct LoadId, Load> load{"LOAD"};
constexpr x3::rule<struct StoreId, Store> store{"STORE"};
constexpr x3::rule<struct FilterId, Filter> filter{"FILTER"};
constexpr x3::rule<struct GroupInputId, KeyedInput> group_input{"input"};
constexpr x3::rule<struct GroupId, Group> group{"GROUP"};
constexpr x3::rule<struct JoinInputId, KeyedInput> join_input{"input"};
constexpr x3::rule<struct JoinId, Join> join{"JOIN"};
constexpr x3::rule<struct DimensionsId, CubeDimensions> dimensions{"dimensions"};
constexpr x3::rule<struct CubeId, Cube> cube{"CUBE"};
constexpr x3::rule<struct CrossId, Cross> cross{"CROSS"};
constexpr x3::rule<struct UnionId, Union> union_of{"UNION"};
constexpr x3::rule<struct DistinctId, Distinct> distinct{"DISTINCT"};
constexpr x3::rule<struct OrderId, Order> order{"ORDER"};
constexpr x3::rule<struct RankId, Rank> rank{"RANK"};
constexpr x3::rule<struct LimitId, Limit> limit{"LIMIT"};
constexpr x3::rule<struct SampleId, Sample> sample{"SAMPLE"};
constexpr x3::rule<struct StreamId, Stream> stream{"STREAM"};
constexpr x3::rule<struct MapReduceId, MapReduce> map_reduce{"MAPREDUCE"};

// clang-format off
constexpr auto input_def =
      alias[to(&Input::alias)]
    | previous_relation[to(&Input::alias)]
    | ("("_quiet > relational_operator[nest] > ")"_t);

constexpr auto load_def =
    "LOAD"_t > string[to(&Load::path)] > -("USING"_t > function_spec[to(&Load::loader)])
    > -("AS"_t > schema[to(&Load::schema)]);

constexpr auto store_def =
    "STORE"_t > input[to(&Store::input)] > "INTO"_t > string[to(&Store::path)]
    > -("USING"_t > function_spec[to(&Store::storer)]);

constexpr auto filter_def = "FILTER"_t > input[to(&Filter::input)] > "BY"_t > condition[to(&Filter::condition)];

constexpr auto by_keys = "BY"_t > argument[take_keys];

constexpr auto group_input_def =
    input[to(&KeyedInput::input)] > (by_keys | "ALL"_t)
    > -("INNER"_quiet[set(&KeyedInput::inner, true)] | "OUTER"_quiet);

constexpr auto group_def =
    ("GROUP"_t | "COGROUP"_t) > group_input[add_to(&Group::inputs)] % ","_t
    > -("USING"_t > string[to(&Group::strategy)]);

constexpr auto join_input_def = input[to(&KeyedInput::input)] > by_keys;

constexpr auto joined = join_input[add_to(&Join::inputs)];
constexpr auto outer_side =
      "LEFT"_t[set(&Join::side, JoinSide::left)]
    | "RIGHT"_t[set(&Join::side, JoinSide::right)]
    | "FULL"_t[set(&Join::side, JoinSide::full)];
constexpr auto join_def =
    "JOIN"_t > joined > (+(","_t > joined) | (outer_side > -"OUTER"_t > ","_t > joined))
    > -("USING"_t > string[to(&Join::strategy)]);

constexpr auto dimensions_def =
    ("CUBE"_t | "ROLLUP"_t[set(&CubeDimensions::rollup, true)])
    > "("_t > argument[add_to(&CubeDimensions::dimensions)] % ","_t > ")"_t;

constexpr auto cube_def = "CUBE"_t > input[to(&Cube::input)] > "BY"_t > dimensions[add_to(&Cube::groups)] % ","_t;

constexpr auto cross_def = "CROSS"_t > input[add_to(&Cross::inputs)] % ","_t;

constexpr auto union_of_def =
    "UNION"_t > -"ONSCHEMA"_t[set(&Union::on_schema, true)] > input[add_to(&Union::inputs)] % ","_t;

constexpr auto distinct_def = "DISTINCT"_t > input[to(&Distinct::input)];

constexpr auto order_def =
    "ORDER"_t > input[to(&Order::input)] > "BY"_t > sort_keys[to(&Order::keys)]
    > -("USING"_quiet > function_spec[to(&Order::comparator)]);

constexpr auto rank_def =
    "RANK"_t > input[to(&Rank::input)] > -("BY"_t > sort_keys[to(&Rank::keys)] > -"DENSE"_t[set(&Rank::dense, true)]);

constexpr auto limit_def = "LIMIT"_t > input[to(&Limit::input)] > expression[to(&Limit::count)];

constexpr auto sample_def = "SAMPLE"_t > input[to(&Sample::input)] > expression[to(&Sample::fraction)];

constexpr auto stream_def =
    "STREAM"_t > input[to(&Stream::input)] > "THROUGH"_t
    > (backticks[to(&Stream::command)] | name[to(&Stream::command)][set(&Stream::is_alias, true)])
    > -("AS"_t > schema[to(&Stream::schema)]);

constexpr auto map_reduce_def =
    ("MAPREDUCE"_t | "NATIVE"_t) > string[to(&MapReduce::jar)] > -("("_t > string % ","_t > ")"_t)
    > store > load > -backticks;

constexpr auto value = to(&Operator::value);
constexpr auto relational_operator_def = bounded(spanned(
    called("an operator such as LOAD, FILTER or FOREACH",
          load[value] | store[value] | filter[value] | foreach_operator[value] | cube[value] | union_of[value]
        | order[value] | rank[value] | limit[value] | sample[value] | stream[value] | map_reduce[value]
        | ((group[value] | join[value] | cross[value] | distinct[value])
           >> -("PARTITION"_quiet > "BY"_t > class_name[to(&Operator::partitioner)])))
    >> -("PARALLEL"_quiet > count[to(&Operator::parallel)])));
// clang-format on

BOOST_SPIRIT_DEFINE(input, load, store, filter, group_input, group, join_input, join, dimensions, cube, cross, union_of,
                    distinct, order, rank, limit, sample, stream, map_reduce, relational_operator)

BOOST_SPIRIT_INSTANTIATE(decltype(input), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(relational_operator), Iterator, Context)

}  // namespace trotter::pig::grammar
