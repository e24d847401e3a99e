#include "lang/pig/syntax/grammar/config.hpp"

/// FOREACH and its block, with the clauses that the block's commands share with relational operators.
namespace trotter::pig::grammar {
namespace {

using namespace ast;

constexpr Terminal class_name{read_class_name, "a function"};
constexpr Terminal constructor_argument{read_any_string, phrase::string};
constexpr Terminal target{read_target, "an assignment"};
constexpr Terminal schema{read_schema, "a schema"};

/// `Distinct(b)` calls the built-in function of that name.
constexpr Ahead no_call_ahead{[](Iterator at) { return at->kind == TokenKind::end || at[1].key != "("; }};

}  // namespace

constexpr x3::rule<struct SortKeyId, SortKey> sort_key{"key"};
constexpr x3::rule<struct ItemId, GenerateItem> item{"item"};
constexpr x3::rule<struct GenerateId, std::vector<GenerateItem>> generate{"GENERATE"};
constexpr x3::rule<struct NestedFilterId, NestedFilter> nested_filter{"FILTER"};
constexpr x3::rule<struct NestedOrderId, NestedOrder> nested_order{"ORDER"};
constexpr x3::rule<struct NestedDistinctId, NestedDistinct> nested_distinct{"DISTINCT"};
constexpr x3::rule<struct NestedLimitId, NestedLimit> nested_limit{"LIMIT"};
constexpr x3::rule<struct NestedCrossId, NestedCross> nested_cross{"CROSS"};
constexpr x3::rule<struct NestedForeachId, NestedForeach> nested_foreach{"FOREACH"};
constexpr x3::rule<struct NestedCommandId, NestedCommand> nested_command{"command"};

// clang-format off
constexpr auto function_spec_def =
    class_name[to(&FunctionSpec::name)]
    >> -("("_t[set(&FunctionSpec::has_parentheses, true)]
         > -(constructor_argument[add_to(&FunctionSpec::arguments)] % ","_t) > ")"_t);

constexpr auto directed_column =
    columns[to(&SortKey::column)] >> -("ASC"_t | "DESC"_t[set(&SortKey::descending, true)]);
constexpr auto sort_key_def = directed_column | ("("_quiet > directed_column > ")"_t);
constexpr auto sort_keys_def = sort_key[collect] % ","_t;

constexpr auto item_def =
    ( ("FLATTEN"_quiet[set(&GenerateItem::flatten, true)] > "("_t > expression[to(&GenerateItem::expr)] > ")"_t)
    | argument[to(&GenerateItem::expr)])
    >> -("AS"_t > schema[to(&GenerateItem::schema)]);

constexpr auto generate_def = "GENERATE"_t > item[collect] % ","_t;

constexpr auto nested_filter_def =
    "FILTER"_t > bag_reference[to(&NestedFilter::input)] > "BY"_t > condition[to(&NestedFilter::condition)];

constexpr auto nested_order_def =
    "ORDER"_t > bag_reference[to(&NestedOrder::input)] > "BY"_t > sort_keys[to(&NestedOrder::keys)]
    > -("USING"_t > function_spec[to(&NestedOrder::comparator)]);

constexpr auto nested_distinct_def = "DISTINCT"_t > bag_reference[to(&NestedDistinct::input)];

constexpr auto nested_limit_def =
    "LIMIT"_t > bag_reference[to(&NestedLimit::input)] > expression[to(&NestedLimit::count)];

constexpr auto nested_cross_def = "CROSS"_t > bag_reference[add_to(&NestedCross::inputs)] % ","_t;

constexpr auto nested_foreach_def =
    "FOREACH"_t > bag_reference[to(&NestedForeach::input)] > generate[to(&NestedForeach::items)];

constexpr auto nested_value = to(&NestedCommand::value);
constexpr auto nested_command_def = spanned(
    target[to(&NestedCommand::alias)] > "="_t
    > called("an expression or an operator such as FILTER",
          (no_call_ahead >> ( nested_filter[nested_value] | nested_order[nested_value] | nested_distinct[nested_value]
                            | nested_limit[nested_value] | nested_cross[nested_value] | nested_foreach[nested_value]))
        | expression[nested_value]));

constexpr auto foreach_operator_def =
    "FOREACH"_t > input[to(&Foreach::input)]
    > ( generate[to(&Foreach::items)]
      | ("{"_t > *(nested_command[add_to(&Foreach::commands)] > ";"_t) > generate[to(&Foreach::items)] > ";"_t > "}"_t));
// clang-format on

BOOST_SPIRIT_DEFINE(function_spec, sort_key, sort_keys, item, generate, nested_filter, nested_order, nested_distinct,
                    nested_limit, nested_cross, nested_foreach, nested_command, foreach_operator)

BOOST_SPIRIT_INSTANTIATE(decltype(function_spec), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(sort_keys), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(foreach_operator), Iterator, Context)

}  // namespace trotter::pig::grammar
