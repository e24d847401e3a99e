#include <charconv>

#include "lang/hive/syntax/grammar/config.hpp"

/// What follows FROM.
namespace trotter::hive::grammar {
namespace {

using namespace ast;
using Unit = TableSample::Unit;

SourcePtr share(Source&& made) {
  return std::make_shared<const Source>(std::move(made));
}

std::optional<double> read_amount(Iterator& at) {
  double amount = 0;
  const char* end = at->text.data() + at->text.size();
  if (at->kind != TokenKind::number || std::from_chars(at->text.data(), end, amount).ptr != end) {
    return std::nullopt;
  }
  ++at;
  return amount;
}

/// `100M`, which the lexer takes for a name.
std::optional<double> read_bytes(Iterator& at) {
  uint64_t number = 0;
  const char* end = at->key.data() + at->key.size();
  const auto [unit, fault] = std::from_chars(at->key.data(), end, number);
  const size_t power =
      fault == std::errc{} && unit + 1 == end ? std::string_view{"BKMG"}.find(*unit) : std::string_view::npos;
  if (power == std::string_view::npos) {
    return std::nullopt;
  }
  ++at;
  return static_cast<double>(number) * static_cast<double>(1U << (10 * power));
}

constexpr Terminal amount{read_amount, "a number"};
constexpr Terminal bytes{read_bytes, "a size such as 100M"};
constexpr Terminal subquery_alias{read_bare_alias, phrase::subquery_alias};
constexpr Ahead properties_ahead{[](Iterator at) { return at->key == "(" && at[1].kind == TokenKind::string; }};

constexpr auto take_source = [](auto& context) { x3::_val(context) = share(std::move(x3::_attr(context))); };

// Each of these two makes the tree taller.
constexpr auto add_view = [](auto& context) {
  x3::get<State>(context).descend(x3::_attr(context).span);
  x3::_val(context) = read_from(share(std::move(x3::_attr(context))), x3::_val(context));
};
constexpr auto add_join = [](auto& context) {
  JoinSource& join = x3::_attr(context);
  x3::get<State>(context).descend(join.right->span);
  join.left = x3::_val(context);
  Span span = cover(join.left->span, last_token(context).span);
  x3::_val(context) = share({std::move(join), std::move(span)});
};

constexpr auto kind(JoinKind which) {
  return set(&JoinSource::kind, which);
}

}  // namespace

SourcePtr read_from(const SourcePtr& views, SourcePtr input) {
  if (!views) {
    return input;
  }
  Source top = *views;
  SourcePtr& below = std::get<LateralView>(top.value).input;
  below = read_from(below, std::move(input));
  return share(std::move(top));
}

constexpr x3::rule<struct SampleId, TableSample> sample{"TABLESAMPLE"};
constexpr x3::rule<struct TableSourceId, TableSource> table_source{"table"};
constexpr x3::rule<struct QuerySourceId, QuerySource> query_source{"subquery"};
constexpr x3::rule<struct SimpleSourceId, Source> simple_source{"source"};
constexpr x3::rule<struct ViewClauseId, LateralView> view_clause{"LATERAL VIEW"};
constexpr x3::rule<struct JoinOperandId, SourcePtr> join_operand{"source"};
constexpr x3::rule<struct JoinId, JoinSource> join{"JOIN"};

// clang-format off
constexpr auto sample_def = spanned(
    "TABLESAMPLE"_quiet > "("_t
    > ( ("BUCKET"_t[set(&TableSample::unit, Unit::bucket)] > count[to(&TableSample::amount)]
         > "OUT OF"_t > count[to(&TableSample::buckets)] > -("ON"_t > keys[to(&TableSample::keys)]))
      | (amount[to(&TableSample::amount)] > ("ROWS"_t | "PERCENT"_t[set(&TableSample::unit, Unit::percent)]))
      | bytes[to(&TableSample::amount)][set(&TableSample::unit, Unit::bytes)])
    > ")"_t);

constexpr auto table_source_def =
    table_name[to(&TableSource::table)] > -(properties_ahead > properties[to(&TableSource::properties)])
    > -sample[to(&TableSource::sample)]
    > -(("AS"_quiet > name[to(&TableSource::alias)]) | bare_alias[to(&TableSource::alias)]);

constexpr auto query_source_def =
    ("TABLE"_quiet | query_ahead) > subquery[to(&QuerySource::query)]
    > (("AS"_quiet > name[to(&QuerySource::alias)]) | subquery_alias[to(&QuerySource::alias)])
    > -(&"("_quiet > names[to(&QuerySource::columns)]);

constexpr auto simple_source_def = spanned(query_source[to(&Source::value)] | table_source[to(&Source::value)]);

constexpr auto view_clause_def =
    "LATERAL VIEW"_quiet > -"OUTER"_quiet[set(&LateralView::outer, true)] > function_call[to(&LateralView::call)]
    > -bare_alias[to(&LateralView::alias)] > -("AS"_t > name[add_to(&LateralView::columns)] % ","_t);

constexpr auto lateral_view_def = spanned(view_clause[to(&Source::value)]);

constexpr auto join_operand_def =
    (simple_source[take_source] | ("("_t > source[become] > ")"_t)) >> *lateral_view[add_view];

constexpr auto join_def =
    ( ","_quiet
    | "JOIN"_quiet
    | "ANTI JOIN"_quiet[kind(JoinKind::left_anti)]
    | (("INNER"_quiet | "CROSS"_quiet | "LEFT SEMI"_quiet[kind(JoinKind::left_semi)] | "LEFT ANTI"_quiet[kind(JoinKind::left_anti)]
        | (( "LEFT"_quiet[kind(JoinKind::left)] | "RIGHT"_quiet[kind(JoinKind::right)] | "FULL"_quiet[kind(JoinKind::full)])
           > -"OUTER"_t))
       > "JOIN"_t)
    | "NATURAL"_quiet[refuse("NATURAL JOIN", "name the columns with USING or ON")])
    > join_operand[to(&JoinSource::right)]
    > -(("ON"_t > expression[to(&JoinSource::condition)]) | ("USING"_quiet > names[to(&JoinSource::using_columns)]));

constexpr auto source_def = bounded(join_operand[become] >> *(join[add_join] | lateral_view[add_view]));
// clang-format on

BOOST_SPIRIT_DEFINE(sample, table_source, query_source, simple_source, view_clause, lateral_view, join_operand, join,
                    source)

BOOST_SPIRIT_INSTANTIATE(decltype(source), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(lateral_view), Iterator, Context)

}  // namespace trotter::hive::grammar
