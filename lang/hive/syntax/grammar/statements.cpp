#include "lang/hive/syntax/grammar/config.hpp"
#include "lang/hive/syntax/lexer.hpp"
#include "lang/hive/syntax/parser.hpp"

namespace trotter::hive::grammar {
namespace {

using namespace ast;

/// An insert and a query can both start with WITH or FROM.
bool leads_to_insert(Iterator at) {
  if (!is_any_of(*at, {"WITH", "FROM"})) {
    return false;
  }
  while (at->kind != TokenKind::end && at->key != "INSERT") {
    ++at;
  }
  return at->key == "INSERT";
}

struct SharedScan {
  SourcePtr from;
  std::vector<InsertBranch> branches;
};

constexpr auto take_branches = [](auto& context) {
  auto& [from, branches] = x3::_attr(context);
  for (InsertBranch& branch : branches) {
    SourcePtr& views = std::get<Select>(branch.query.body).from;
    views = read_from(views, from);
  }
  x3::_val(context).branches = std::move(branches);
};

constexpr Ahead insert_ahead{leads_to_insert};
constexpr Ahead columns_ahead{[](Iterator at) { return at->key == "(" && !opens_query(at); }};
constexpr Ahead supported{[](Iterator at) { return refuse_unsupported(at), true; }};

}  // namespace

constexpr x3::rule<struct TableTargetId, TableTarget> table_target{"table"};
constexpr x3::rule<struct DirectoryTargetId, DirectoryTarget> directory_target{"directory"};
constexpr x3::rule<struct LoneBranchId, InsertBranch> lone_branch{"INSERT"};
constexpr x3::rule<struct SharingBranchId, InsertBranch> sharing_branch{"INSERT"};
constexpr x3::rule<struct SharedScanId, SharedScan> shared_scan{"FROM"};
constexpr x3::rule<struct InsertId, Insert> insert{"INSERT"};
constexpr x3::rule<struct StatementId, Statement> statement{"statement"};
constexpr x3::rule<struct WholeQueryId, Query> whole_query{"query"};

// clang-format off
constexpr auto table_target_def =
    (("INTO"_t > -"TABLE"_t) | "OVERWRITE TABLE"_t[set(&TableTarget::overwrite, true)])
    > table_name[to(&TableTarget::table)]
    > -(partition[to(&TableTarget::partition)] > flag("IF NOT EXISTS"_quiet, &TableTarget::if_not_exists))
    > -(columns_ahead > names[to(&TableTarget::columns)]);

constexpr auto directory_target_def =
    ("OVERWRITE DIRECTORY"_quiet | "OVERWRITE LOCAL DIRECTORY"_quiet[set(&DirectoryTarget::local, true)])
    > string_literal[to(&DirectoryTarget::path)]
    > -row_format[to(&DirectoryTarget::row_format)] > -stored_as[to(&DirectoryTarget::file_format)];

constexpr auto target = "INSERT"_t > (table_target[to(&InsertBranch::target)] | directory_target[to(&InsertBranch::target)]);

constexpr auto lone_branch_def = spanned(target > query[to(&InsertBranch::query)]);
constexpr auto sharing_branch_def = spanned(target > branch_query[to(&InsertBranch::query)]);
constexpr auto shared_scan_def = "FROM"_t > source[to(&SharedScan::from)] > +sharing_branch[add_to(&SharedScan::branches)];

constexpr auto insert_def =
    (insert_ahead | &"INSERT"_t) > -with_clause[to(&Insert::with)] > (lone_branch[add_to(&Insert::branches)] | shared_scan[take_branches]);

// Most of these words choose how much Hive prints. There is one form of plan here.
constexpr auto explain_words =
    "EXPLAIN"_quiet[set(&Statement::explain, true)]
    > *( "EXTENDED"_quiet | "FORMATTED"_quiet | "LOGICAL"_quiet | "CBO"_quiet | "VECTORIZATION"_quiet
       | ("DEPENDENCY"_quiet | "AUTHORIZATION"_quiet | "AST"_quiet)[refuse("this form of EXPLAIN")]
       | (!"ANALYZE TABLE"_quiet >> "ANALYZE"_quiet[set(&Statement::showing, Statement::Showing::analysis)])
       | (-"-"_quiet >> "DOT"_quiet[set(&Statement::showing, Statement::Showing::dot)]));
constexpr auto explain = explain_words
    | "ILLUSTRATE"_quiet[set(&Statement::explain, true)][set(&Statement::showing, Statement::Showing::examples)];

constexpr auto value = to(&Statement::value);
constexpr auto statement_def =
    spanned(-explain >> supported >> called("a statement",
        insert[value] | query[value] | definition[value] | alteration[value] | utility[value]))
    > ";"_t;

constexpr auto whole_query_def = query[become] > ";"_t;
// clang-format on

BOOST_SPIRIT_DEFINE(table_target, directory_target, lone_branch, sharing_branch, shared_scan, insert, statement,
                    whole_query)

}  // namespace trotter::hive::grammar

namespace trotter::hive {

ast::Statement parse_statement(const MappedText& statement) {
  return combinators::parse_tokens(grammar::statement, tokenise(statement), diagnose);
}

ast::Query parse_query(std::string text, std::string origin) {
  const MappedText source{std::make_shared<const SourceFile>(std::move(origin), std::move(text))};
  return combinators::parse_tokens(grammar::whole_query, tokenise(source), diagnose);
}

}  // namespace trotter::hive
