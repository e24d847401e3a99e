#include "lang/hive/syntax/grammar/config.hpp"

namespace trotter::hive::grammar {
namespace {

using namespace ast;

bool has_clauses(const Query& candidate) {
  return !candidate.with.empty() || !candidate.order_by.empty() || !candidate.distribute_by.empty() ||
         !candidate.sort_by.empty() || candidate.limit;
}

/// Makes room for clauses outside the parentheses of `inner`.
void nest_if_taken(Query& inner) {
  if (has_clauses(inner)) {
    inner = {.body = NestedQuery{std::make_shared<const Query>(inner)}, .span = inner.span};
  }
}

/// `step` holds an operator and its right side.
void combine(Query& left, SetOperation&& step, State& state) {
  auto* run = has_clauses(left) ? nullptr : std::get_if<SetOperation>(&left.body);
  Span span = cover(left.span, step.inputs[0].span);
  if (run != nullptr && run->op == step.op && run->all == step.all) {
    run->inputs.push_back(std::move(step.inputs[0]));
  } else {
    state.descend(step.inputs[0].span);
    step.inputs.insert(step.inputs.begin(), std::move(left));
    left = {.body = std::move(step)};
  }
  left.span = std::move(span);
}

bool starts_ordering(Iterator at) {
  return is_any_of(*at, {"ORDER", "CLUSTER", "DISTRIBUTE", "SORT", "LIMIT"});
}

constexpr auto add_step = [](auto& context) {
  combine(x3::_val(context), std::move(x3::_attr(context)), x3::get<State>(context));
};
constexpr auto make_room = [](auto& context) { nest_if_taken(x3::_val(context)); };
constexpr auto under_with = [](auto& context) {
  Query& inner = x3::_attr(context);
  if (!inner.with.empty()) {
    nest_if_taken(inner);
  }
  inner.with = std::move(x3::_val(context).with);
  x3::_val(context) = std::move(inner);
};
constexpr auto share_query = [](auto& context) {
  x3::_val(context) = std::make_shared<const Query>(std::move(x3::_attr(context)));
};
constexpr auto add_view = [](auto& context) {
  x3::get<State>(context).descend(x3::_attr(context).span);
  SourcePtr& from = x3::_val(context).from;
  from = read_from(std::make_shared<const Source>(std::move(x3::_attr(context))), from);
};
constexpr auto limit_after_offset = [](auto& context) {
  x3::_val(context).offset = *std::exchange(x3::_val(context).limit, x3::_attr(context));
};
constexpr auto default_to_string = [](auto& context) { x3::_val(context).type = Kind::string; };

/// Hive decodes no escapes in a script's command.
std::optional<Name> read_command(Iterator& at) {
  if (at->kind != TokenKind::string) {
    return std::nullopt;
  }
  const Token& token = *at++;
  return Name{std::string{token.written.substr(1, token.written.size() - 2)}, token.span};
}

constexpr Terminal command{read_command, "a string"};
constexpr Ahead type_ahead{is_bare_alias};
constexpr Ahead ordering_ahead{starts_ordering};
constexpr Ahead transform_ahead{[](Iterator at) { return at->key == "TRANSFORM" && at[1].key == "("; }};
constexpr Ahead grouping_ahead{[](Iterator at) { return is_any_of(*at, {"ROLLUP", "CUBE"}) && at[1].key == "("; }};

}  // namespace

constexpr x3::rule<struct SelectItemId, SelectItem> select_item{"item"};
constexpr x3::rule<struct ScriptColumnId, Column> script_column{"column"};
constexpr x3::rule<struct TransformId, Transform> transform{"TRANSFORM"};
constexpr x3::rule<struct RowId, std::vector<Expr>> row{"row"};
constexpr x3::rule<struct GroupingSetId, std::vector<Expr>> grouping_set{"grouping set"};
constexpr x3::rule<struct GroupById, GroupBy> group_by{"GROUP BY"};
constexpr x3::rule<struct NamedWindowId, NamedWindow> named_window{"window"};
constexpr x3::rule<struct SelectId, Select> select_block{"SELECT"};
constexpr x3::rule<struct BranchSelectId, Select> branch_select{"SELECT"};
constexpr x3::rule<struct ValuesId, Values> values{"VALUES"};
constexpr x3::rule<struct TermId, Query> term{"query"};
constexpr x3::rule<struct SetStepId, SetOperation> set_step{"UNION"};
constexpr x3::rule<struct CompoundId, Query> compound{"query"};
constexpr x3::rule<struct CommonTableId, CommonTable> common_table{"common table"};

// clang-format off
constexpr auto select_item_def =
    argument[to(&SelectItem::expr)]
    >> -( ("AS"_quiet > (name[add_to(&SelectItem::aliases)] | names[to(&SelectItem::aliases)]))
        | bare_alias[add_to(&SelectItem::aliases)]);

constexpr auto script_column_def = name[to(&Column::name)][default_to_string] >> -(type_ahead > type[to(&Column::type)]);
constexpr auto script_columns = script_column[add_to(&Transform::columns)] % ","_t;

constexpr auto transform_def = spanned(
    -row_format[to(&Transform::input_format)] > -("RECORDWRITER"_quiet > string_literal[to(&Transform::record_writer)])
    > "USING"_t > command[to(&Transform::command)]
    > -("AS"_t > (("("_t > script_columns > ")"_t) | script_columns))
    > -row_format[to(&Transform::output_format)] > -("RECORDREADER"_quiet > string_literal[to(&Transform::record_reader)]));

constexpr auto row_def = "("_t > expression[collect] % ","_t > ")"_t;
constexpr auto grouping_set_def = "( )"_quiet | row[become] | expression[collect];

constexpr auto sets =
    "GROUPING SETS"_quiet[set(&GroupBy::kind, Grouping::sets)] > "("_t > grouping_set[add_to(&GroupBy::sets)] % ","_t > ")"_t;
constexpr auto rollup_or_cube =
    "ROLLUP"_t[set(&GroupBy::kind, Grouping::rollup)] | "CUBE"_t[set(&GroupBy::kind, Grouping::cube)];

constexpr auto group_by_def = spanned(
    "GROUP BY"_t
    > ( (grouping_ahead > rollup_or_cube > row[to(&GroupBy::keys)])
      | sets
      | "( )"_quiet
      | (keys[to(&GroupBy::keys)] > -(("WITH"_quiet > rollup_or_cube) | sets))));

constexpr auto named_window_def = name[to(&NamedWindow::name)] > "AS"_t > window[to(&NamedWindow::window)];

constexpr auto items = select_item[add_to(&Select::items)] % ","_t;
constexpr auto script = transform[to(&Select::transform)];

constexpr auto select_clause =
      ("SELECT"_t > ( (transform_ahead > "TRANSFORM ("_t > -items > ")"_t > script)
                    | (-("DISTINCT"_quiet[set(&Select::distinct, true)] | "ALL"_quiet) > items)))
    | (("MAP"_quiet | "REDUCE"_quiet) > items > script);

constexpr auto filters =
      -("WHERE"_t > expression[to(&Select::where)])
    > -group_by[to(&Select::group_by)]
    > -("HAVING"_quiet > expression[to(&Select::having)])
    > -("WINDOW"_quiet > named_window[add_to(&Select::windows)] % ","_t)
    > -("QUALIFY"_quiet > expression[to(&Select::qualify)]);

constexpr auto from_clause = "FROM"_t > source[to(&Select::from)];
constexpr auto select_after_from = select_clause > *lateral_view[add_view];

constexpr auto select_block_def = bounded(((select_clause > -from_clause) | (from_clause > select_after_from)) > filters);
constexpr auto branch_select_def = bounded(select_after_from > filters);

constexpr auto values_def = "VALUES"_t > row[add_to(&Values::rows)] % ","_t;

constexpr auto term_def = spanned(called("a query",
    select_block[to(&Query::body)] | values[to(&Query::body)] | ("("_t > query[become] > ")"_t)));

constexpr auto set_step_def =
    ( "UNION"_quiet
    | "INTERSECT"_quiet[set(&SetOperation::op, SetOperator::intersect)]
    | ("EXCEPT"_quiet | "MINUS"_quiet)[set(&SetOperation::op, SetOperator::except)])
    > -("ALL"_t[set(&SetOperation::all, true)] | "DISTINCT"_t) > term[add_to(&SetOperation::inputs)];

constexpr auto ordering =
      -("ORDER BY"_t > sort_keys[to(&Query::order_by)])
    > ( ("CLUSTER BY"_quiet > keys[cluster(&Query::distribute_by, &Query::sort_by)])
      | (-("DISTRIBUTE BY"_quiet > keys[to(&Query::distribute_by)]) > -("SORT BY"_quiet > sort_keys[to(&Query::sort_by)])))
    > -("LIMIT"_t > count[to(&Query::limit)]
        > -((","_quiet > count[limit_after_offset]) | ("OFFSET"_quiet > count[to(&Query::offset)])));

constexpr auto compound_def = term[become] > *set_step[add_step] > -ordering_ahead[make_room] > ordering;

constexpr auto common_table_def =
    name[to(&CommonTable::name)] > -(&"("_quiet > names[to(&CommonTable::columns)]) > "AS"_t > subquery[to(&CommonTable::query)];
constexpr auto with_clause_def = "WITH"_quiet > common_table[collect] % ","_t;

constexpr auto query_def = bounded(spanned((with_clause[to(&Query::with)] > compound[under_with]) | compound[become]));
constexpr auto subquery_def = "("_t > query[share_query] > ")"_t;
constexpr auto branch_query_def = spanned(branch_select[to(&Query::body)] > ordering);
// clang-format on

BOOST_SPIRIT_DEFINE(select_item, script_column, transform, row, grouping_set, group_by, named_window, select_block,
                    branch_select, values, term, set_step, compound, common_table, with_clause, query, subquery,
                    branch_query)

BOOST_SPIRIT_INSTANTIATE(decltype(query), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(subquery), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(with_clause), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(branch_query), Iterator, Context)

}  // namespace trotter::hive::grammar
