#pragma once

#include <boost/spirit/home/x3/auxiliary/eps.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive/expect.hpp>
#include <boost/spirit/home/x3/nonterminal/rule.hpp>
#include <boost/spirit/home/x3/operator.hpp>

#include "lang/syntax/expectations.hpp"
#include "lang/syntax/mapped_text.hpp"

/// What the grammars are built from. They parse tokens, and build the syntax tree in semantic actions: an action is
/// attached to a single rule or terminal, so no attribute is ever a sequence or is left half filled.
namespace trotter::combinators {

namespace x3 = boost::spirit::x3;

using Iterator = const Token*;

struct State {
  Expectations expectations;
  size_t depth = 0;

  /// Adds a level, until the enclosing `bounded` ends.
  void descend(const Span& span) {
    constexpr size_t deepest = 500;
    if (++depth > deepest) {
      fail_at(span, "this is nested more than {} deep", deepest);
    }
  }
};

using Context = x3::context<State, State>;

/// A keyword or symbol, or several with spaces between them, of which all or none are read.
struct Literal : x3::parser<Literal> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr Literal(std::string_view key, bool listed) : attempt{key, listed} {}

  bool parse(Iterator& at, const Iterator&, const Context& context, const auto&, const auto&) const {
    return x3::get<State>(context).expectations.accept(at, attempt);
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

/// A leaf of the grammar, and what a syntax error calls it. Its reader moves `at` on, or gives nothing and leaves it.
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
                   const size_t depth = state.depth;
                   state.descend(start->span);
                   const bool matched = parse();
                   state.depth = depth;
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

/// What `rule` makes of `tokens`. If it fails, throws Error with what `diagnose(expectations)` gives.
template <class Rule>
Rule::attribute_type parse_tokens(const Rule& rule, std::span<const Token> tokens, const auto& diagnose) {
  Iterator first = tokens.data();
  State state{.expectations = Expectations{first}};
  typename Rule::attribute_type parsed;
  try {
    if (rule.parse(first, Iterator{first + tokens.size()}, Context{state}, x3::unused, parsed)) {
      return parsed;
    }
  } catch (const x3::expectation_failure<Iterator>&) {
    // The expectations say more than this exception does.
  }
  throw Error{diagnose(state.expectations)};
}

}  // namespace trotter::combinators
