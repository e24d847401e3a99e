#pragma once

#include <boost/spirit/home/x3/auxiliary/eps.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive/expect.hpp>
#include <boost/spirit/home/x3/nonterminal/rule.hpp>
#include <boost/spirit/home/x3/operator.hpp>

#include "lang/pig/syntax/expectations.hpp"
#include "lang/pig/syntax/grammar/terminals.hpp"

/// What the parts of the grammar share. They parse tokens, and build the syntax tree in semantic actions: an action
/// is attached to a single rule or terminal, so no attribute is ever a sequence or is left half filled.
namespace trotter::pig::grammar {

namespace x3 = boost::spirit::x3;

struct State {
  Expectations expectations;
  size_t depth = 0;
};

using Context = x3::context<State, State>;

/// A keyword or symbol.
struct Literal : x3::parser<Literal> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr Literal(std::string_view key, bool listed) : attempt{key, listed} {}

  bool parse(Iterator& at, const Iterator&, const Context& context, const auto&, const auto&) const {
    if (at->key != attempt.what) {
      x3::get<State>(context).expectations.note(at, attempt);
      return false;
    }
    ++at;
    return true;
  }

  Expectations::Attempt attempt;
};

constexpr Literal operator""_t(const char* key, size_t size) {
  return {{key, size}, true};
}

/// One that a syntax error does not list, such as the operators that could follow any expression.
constexpr Literal operator""_quiet(const char* key, size_t size) {
  return {{key, size}, false};
}

/// One of the readers in terminals.hpp, and what a syntax error calls it.
template <class Value>
struct Terminal : x3::parser<Terminal<Value>> {
  using attribute_type = Value;
  static constexpr bool has_attribute = true;

  constexpr Terminal(std::optional<Value> (*reader)(Iterator&), std::string_view phrase, bool listed = true)
      : read{reader}, attempt{phrase, listed} {}

  bool parse(Iterator& at, const Iterator&, const Context& context, const auto&, auto& attribute) const {
    std::optional<Value> value = read(at);
    if (!value) {
      x3::get<State>(context).expectations.note(at, attempt);
      return false;
    }
    attribute = std::move(*value);
    return true;
  }

  std::optional<Value> (*read)(Iterator&);
  Expectations::Attempt attempt;
};

/// Looks at the coming tokens without reading them, and without moving the place of a syntax error.
struct Ahead : x3::parser<Ahead> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr explicit Ahead(bool (*test)(Iterator)) : holds{test} {}

  bool parse(Iterator& at, const Iterator&, const Context&, const auto&, const auto&) const { return holds(at); }

  bool (*holds)(Iterator);
};

/// Calls `around(parse, at, state, value)` in place of its subject, where `value` is the enclosing rule's.
template <class Subject, class Around>
struct Wrapped : x3::unary_parser<Subject, Wrapped<Subject, Around>> {
  static constexpr bool is_pass_through_unary = true;

  constexpr Wrapped(const Subject& inner, Around wrapper)
      : x3::unary_parser<Subject, Wrapped>{inner}, around{wrapper} {}

  bool parse(Iterator& at, const Iterator& last, const Context& context, auto& value, auto& attribute) const {
    return around([&] { return this->subject.parse(at, last, context, value, attribute); }, at, x3::get<State>(context),
                  value);
  }

  Around around;
};

/// A syntax error at the start of `subject` says `phrase`, in place of every token that could start it.
constexpr auto called(std::string_view phrase, const auto& subject) {
  return Wrapped{subject, [phrase](const auto& parse, Iterator start, State& state, auto&) {
                   const size_t earlier = state.expectations.count_at(start);
                   return parse() || (state.expectations.summarise(start, earlier, phrase), false);
                 }};
}

/// Sets the span of the rule's value to what `subject` read.
constexpr auto spanned(const auto& subject) {
  return Wrapped{subject, [](const auto& parse, const Iterator& at, State&, auto& value) {
                   const Iterator start = at;
                   return parse() && (value.span = cover(start->span, at[-1].span), true);
                 }};
}

/// Every cycle of rules passes through one of these, which keeps the stack small.
constexpr auto bounded(const auto& subject) {
  return Wrapped{subject, [](const auto& parse, Iterator start, State& state, auto&) {
                   constexpr size_t deepest = 500;
                   if (++state.depth > deepest) {
                     fail_at(start->span, "this is nested more than {} deep", deepest);
                   }
                   const bool matched = parse();
                   --state.depth;
                   return matched;
                 }};
}

// Actions: each stores the attribute of the parser that it is attached to in the rule's value.

inline constexpr auto become = [](auto& context) { x3::_val(context) = std::move(x3::_attr(context)); };

constexpr auto to(auto member) {
  return [member](auto& context) { x3::_val(context).*member = std::move(x3::_attr(context)); };
}

inline constexpr auto collect = [](auto& context) { x3::_val(context).push_back(std::move(x3::_attr(context))); };

constexpr auto add_to(auto member) {
  return [member](auto& context) { (x3::_val(context).*member).push_back(std::move(x3::_attr(context))); };
}

constexpr auto set(auto member, auto value) {
  return [member, value](auto& context) { x3::_val(context).*member = value; };
}

inline constexpr Terminal name{read_name, "a name"};
inline constexpr Terminal alias{read_alias, phrase::alias};
inline constexpr Terminal string{read_string, phrase::string};
inline constexpr Terminal backticks{read_backticks, "a command in backticks"};
inline constexpr Terminal count{read_count, "a whole number"};
inline constexpr Terminal column{read_column, phrase::field};

// The rules that one part uses and another defines.

/// Arithmetic and anything tighter.
inline constexpr x3::rule<struct ExpressionId, ast::Expr> expression{"expression"};
inline constexpr x3::rule<struct ConditionId, ast::Expr> condition{"condition"};
/// An expression, `*` or a range of fields.
inline constexpr x3::rule<struct ArgumentId, ast::Expr> argument{"argument"};
/// A field, `*` or a range of fields.
inline constexpr x3::rule<struct ColumnsId, ast::Expr> columns{"columns"};
/// A field or a projection of one.
inline constexpr x3::rule<struct BagId, ast::Expr> bag_reference{"bag"};
inline constexpr x3::rule<struct FunctionSpecId, ast::FunctionSpec> function_spec{"function"};
inline constexpr x3::rule<struct SortKeysId, std::vector<ast::SortKey>> sort_keys{"keys"};
inline constexpr x3::rule<struct ForeachId, ast::Foreach> foreach_operator{"FOREACH"};
inline constexpr x3::rule<struct InputId, ast::Input> input{"input"};
inline constexpr x3::rule<struct OperatorId, ast::Operator> relational_operator{"operator"};
inline constexpr x3::rule<struct CommandId, ast::Statement> command{"command"};

BOOST_SPIRIT_DECLARE(decltype(expression), decltype(condition), decltype(argument), decltype(columns),
                     decltype(bag_reference), decltype(function_spec), decltype(sort_keys), decltype(foreach_operator),
                     decltype(input), decltype(relational_operator), decltype(command))

}  // namespace trotter::pig::grammar
