#include "lang/pig/syntax/grammar/config.hpp"
#include "runtime/text/script_text.hpp"

/// Grunt's commands, which the lexer has split into words.
namespace trotter::pig::grammar {
namespace {

using namespace ast;

std::optional<Name> read_command_name(Iterator& at) {
  return at->kind == TokenKind::command ? std::optional{Name{at->text, at++->span}} : std::nullopt;
}

std::optional<Name> read_word(Iterator& at) {
  return at->kind == TokenKind::argument ? std::optional{Name{at->text, at++->span}} : std::nullopt;
}

/// With no alias, a command works on the relation that was defined last.
std::optional<Input> read_relation(Iterator& at) {
  if (at->key == ";") {
    return Input{.alias = {"@", at[-1].span}};
  }
  if (at->key != "@" && script_text::qualified_name_length(at->written) != at->written.size()) {
    return std::nullopt;
  }
  at->role = at->key == "@" ? Role::other : Role::alias;
  return Input{.alias = *read_word(at)};
}

constexpr Terminal command_name{read_command_name, "a command"};
constexpr Terminal word{read_word, "a word"};
constexpr Terminal path{read_word, "a path"};
constexpr Terminal language{read_word, "a language"};
constexpr Terminal name_space{read_word, "a name"};
constexpr Terminal relation{read_relation, phrase::alias};

/// `a::b` is the alias `b` in the FOREACH block of `a`.
constexpr auto describe_relation = [](auto& context) {
  Describe& describe = x3::_val(context);
  describe.input = std::move(x3::_attr(context));
  Name& outer = describe.input.alias;
  if (const size_t split = outer.text.find("::"); split != std::string::npos) {
    describe.nested = Name{outer.text.substr(split + 2), outer.span};
    outer.text.resize(split);
  }
};

}  // namespace

constexpr x3::rule<struct DumpId, Dump> dump{"DUMP"};
constexpr x3::rule<struct DescribeId, Describe> describe{"DESCRIBE"};
constexpr x3::rule<struct RegisterId, Register> register_code{"REGISTER"};
constexpr x3::rule<struct SetId, Command> set_option{"SET"};
constexpr x3::rule<struct OtherCommandId, Command> other_command{"command"};

// clang-format off
constexpr auto dump_def = "DUMP"_t > relation[to(&Dump::input)];

constexpr auto describe_def = "DESCRIBE"_t > relation[describe_relation];

constexpr auto register_code_def =
    "REGISTER"_t > path[to(&Register::path)]
    > -("USING"_t > language[to(&Register::language)] > -("AS"_t > name_space[to(&Register::name_space)]));

constexpr auto named = command_name[to(&Command::name)];
constexpr auto next_word = word[add_to(&Command::arguments)];
constexpr auto set_option_def = &"SET"_t >> named >> -next_word >> -next_word;
constexpr auto other_command_def = named >> *next_word;

constexpr auto value = to(&Statement::value);
constexpr auto command_def =
    Ahead{[](Iterator at) { return at->kind == TokenKind::command; }}
    >> spanned(dump[value] | describe[value] | register_code[value] | set_option[value] | other_command[value]);
// clang-format on

BOOST_SPIRIT_DEFINE(dump, describe, register_code, set_option, other_command, command)

BOOST_SPIRIT_INSTANTIATE(decltype(command), Iterator, Context)

}  // namespace trotter::pig::grammar
