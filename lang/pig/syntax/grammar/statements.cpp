#include "lang/pig/syntax/grammar/config.hpp"
#include "lang/pig/syntax/parser.hpp"

namespace trotter::pig::grammar {
namespace {

using namespace ast;

std::optional<Iterator> read_macro_body(Iterator& at) {
  return at->kind == TokenKind::macro_body ? std::optional{at++} : std::nullopt;
}

std::optional<Iterator> read_macro_argument(Iterator& at) {
  const bool fits = at->kind == TokenKind::name || at->kind == TokenKind::number || at->kind == TokenKind::string ||
                    at->kind == TokenKind::position;
  return fits ? std::optional{at++} : std::nullopt;
}

bool is_name_before(Iterator at, std::string_view key) {
  return at->kind == TokenKind::name && at[1].key == key;
}

bool starts_macro_call(Iterator at) {
  while (is_name_before(at, ",")) {
    at += 2;
  }
  at += is_name_before(at, "=") ? 2 : 0;
  // RANK and CUBE can be names, but in `RANK (FILTER ...)` one is not.
  return is_name_before(at, "(") && !((at->key == "RANK" || at->key == "CUBE") && at[2].kind == TokenKind::keyword);
}

constexpr Terminal macro_body{read_macro_body, "{"};
constexpr Terminal macro_argument{read_macro_argument, "an alias, a field, a number or a string"};

constexpr Ahead macro_call_ahead{starts_macro_call};
constexpr Ahead macro_definition_ahead{[](Iterator at) { return at->key == "DEFINE" && is_name_before(at + 1, "("); }};
constexpr Ahead command_definition_ahead{
    [](Iterator at) { return at->kind == TokenKind::name && at[1].kind == TokenKind::backticks; }};
constexpr Ahead assignment_ahead{[](Iterator at) { return is_name_before(at, "="); }};
constexpr Ahead no_results_ahead{[](Iterator at) { return is_name_before(at, "("); }};
constexpr Ahead lone_alias_ahead{[](Iterator at) { return is_name_before(at, ";"); }};
constexpr Ahead otherwise_ahead{[](Iterator at) { return is_name_before(at, "OTHERWISE"); }};

constexpr auto copy_alias = [](auto& context) {
  const Name& source = x3::_attr(context);
  x3::_val(context).value = {.value = Realias{.input = {.alias = source}}, .span = source.span};
};
constexpr auto name_previous = [](auto& context) {
  x3::_val(context).alias = {"@", x3::_where(context).begin()[-1].span};
};
constexpr auto take_message = [](auto& context) { x3::_val(context).message = x3::_attr(context).text; };

}  // namespace

constexpr x3::rule<struct AssignId, Assign> assign{"assignment"};
constexpr x3::rule<struct BranchId, SplitBranch> branch{"branch"};
constexpr x3::rule<struct SplitId, Split> split{"SPLIT"};
constexpr x3::rule<struct AssertId, Assert> assertion{"ASSERT"};
constexpr x3::rule<struct DefineFunctionId, DefineFunction> define_function{"DEFINE"};
constexpr x3::rule<struct ChannelId, StreamChannel> channel{"channel"};
constexpr x3::rule<struct DefineCommandId, DefineCommand> define_command{"DEFINE"};
constexpr x3::rule<struct StatementId, Statement> latin_statement{"statement"};
constexpr x3::rule<struct MacroDefinitionId, MacroDefinition> macro_definition{"macro"};
constexpr x3::rule<struct MacroCallId, MacroCall> macro_call{"macro call"};
constexpr x3::rule<struct ImportId, Import> import_file{"IMPORT"};
constexpr x3::rule<struct AnyStatementId, ParsedStatement> any_statement{"statement"};

// clang-format off
constexpr auto assigned_operator =
    relational_operator[to(&Assign::value)] | ("("_quiet > relational_operator[to(&Assign::value)] > ")"_t);

constexpr auto assign_def =
      (assignment_ahead > alias[to(&Assign::alias)] > "="_t > ((lone_alias_ahead > alias[copy_alias]) | assigned_operator))
    | ("=>"_t[name_previous] > assigned_operator)
    | assigned_operator;

constexpr auto branch_def =
    alias[to(&SplitBranch::alias)] > "IF"_t > condition[to(&SplitBranch::condition)];

constexpr auto split_def =
    "SPLIT"_t > input[to(&Split::input)] > "INTO"_t > (!otherwise_ahead >> branch[add_to(&Split::branches)]) % ","_t
    > -(","_t > alias[to(&Split::otherwise)] > "OTHERWISE"_t > -"ALL"_t[set(&Split::otherwise_all, true)]);

constexpr auto assertion_def =
    "ASSERT"_t > input[to(&Assert::input)] > "BY"_t > condition[to(&Assert::condition)] > -(","_t > string[take_message]);

constexpr auto define_function_def = name[to(&DefineFunction::alias)] > function_spec[to(&DefineFunction::function)];

constexpr auto channel_def =
    ("STDIN"_t | "STDOUT"_t | string[to(&StreamChannel::file)]) >> -("USING"_t > function_spec[to(&StreamChannel::format)]);

constexpr auto define_command_def =
    command_definition_ahead > name[to(&DefineCommand::alias)] > backticks[to(&DefineCommand::command)]
    > *(( ("SHIP"_t > "("_t > -(string[add_to(&DefineCommand::ship)] % ","_t))
        | ("CACHE"_t > "("_t > string[add_to(&DefineCommand::cache)] % ","_t)
        | ("INPUT"_t > "("_t > channel[add_to(&DefineCommand::inputs)] % ","_t)
        | ("OUTPUT"_t > "("_t > channel[add_to(&DefineCommand::outputs)] % ","_t)
        | ("STDERR"_t > "("_t > -(string[to(&DefineCommand::error_folder)] > -("LIMIT"_t > count))))
        > ")"_t);

constexpr auto value = to(&Statement::value);
constexpr auto latin_statement_def = spanned(
    assign[value] | split[value] | assertion[value] | ("DEFINE"_t > (define_command[value] | define_function[value])));

constexpr auto macro_definition_def =
    macro_definition_ahead > "DEFINE"_t > name[to(&MacroDefinition::name)]
    > "("_t > -(name[add_to(&MacroDefinition::parameters)] % ","_t) > ")"_t
    > "RETURNS"_t > ("VOID"_t | name[add_to(&MacroDefinition::results)] % ","_t)
    > macro_body[to(&MacroDefinition::body)];

constexpr auto macro_call_def =
    macro_call_ahead > (no_results_ahead | (name[add_to(&MacroCall::results)] % ","_t > "="_t))
    > name[to(&MacroCall::name)] > "("_t > -(macro_argument[add_to(&MacroCall::arguments)] % ","_t) > ")"_t;

constexpr auto import_file_def = "IMPORT"_t > string[to(&Import::path)];

constexpr auto any_statement_def =
    called("a statement",
        command[become] | macro_definition[become] | macro_call[become] | import_file[become] | latin_statement[become])
    > ";"_t;
// clang-format on

BOOST_SPIRIT_DEFINE(assign, branch, split, assertion, define_function, channel, define_command, latin_statement,
                    macro_definition, macro_call, import_file, any_statement)

}  // namespace trotter::pig::grammar

namespace trotter::pig {

ParsedStatement parse_statement(const TokenList& statement) {
  return combinators::parse_tokens(grammar::any_statement, statement.tokens,
                                   [&](const Expectations& expectations) { return diagnose(statement, expectations); });
}

}  // namespace trotter::pig
