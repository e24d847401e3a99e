#include "lang/pig/binder/keys.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "lang/pig/binder/scope.hpp"
#include "lang/pig/binder/statements.hpp"
#include "lang/pig/binder/typing.hpp"

namespace trotter::pig::binding {
namespace {

Row bind_key(Script& script, const ast::KeyedInput& input, const Relation& relation) {
  if (input.keys.empty()) {
    return Row::of_value(text_constant("all"));
  }
  const Row key{Scope{script, relation}.bind_list(input.keys)};
  return key.has_schema() ? key : Row::of_value(key.tuple());
}

const Span& key_span(const ast::KeyedInput& input) {
  return input.keys.empty() ? input.input.alias.span : input.keys[0].span;
}

}  // namespace

std::vector<Relation> bind_keyed_inputs(Script& script, std::span<const ast::KeyedInput> inputs) {
  std::vector<ast::Input> plain;
  for (const ast::KeyedInput& input : inputs) {
    plain.push_back(input.input);
  }
  return bind_inputs(script, plain);
}

std::vector<Row> bind_keys(Script& script, std::span<const ast::KeyedInput> inputs,
                           std::span<const Relation> relations) {
  std::vector<Row> keys{bind_key(script, inputs[0], relations[0])};
  std::vector<Field> common = keys[0].schema();
  for (size_t i = 1; i < inputs.size(); ++i) {
    keys.push_back(bind_key(script, inputs[i], relations[i]));
    const std::vector<Term>& terms = keys.back().terms();
    if (terms.size() != common.size()) {
      fail_at(key_span(inputs[i]), "every input needs the same number of keys, but the first has {} and this has {}",
              common.size(), terms.size());
    }
    for (size_t k = 0; k < terms.size(); ++k) {
      const std::optional<Type> type = common_type(common[k].type, terms[k].type());
      if (!type) {
        fail_at(key_span(inputs[i]), "a key of type {} cannot match one of type {}", spell(terms[k].type()),
                spell(common[k].type));
      }
      common[k].type = *type;
    }
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::vector<ExprPtr> values = keys[i].values();
    for (size_t k = 0; k < values.size(); ++k) {
      values[k] = script.cast(values[k], common[k].type, key_span(inputs[i]));
    }
    keys[i] = keys[i].with_values(values);
  }
  return keys;
}

std::vector<ExprPtr> key_parts(const Row& key) {
  const bool is_one_tuple = key.terms().size() == 1 && key.at(0).type() == Kind::tuple;
  return is_one_tuple ? Row::of_tuple(key.at(0).expr).values() : key.values();
}

std::string check_strategy(const std::optional<ast::Name>& strategy, const std::vector<std::string>& known) {
  if (!strategy) {
    return {};
  }
  std::string name = strategy->text;
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (!std::ranges::contains(known, name)) {
    throw Error{Diagnostic{
        fmt::format("there is no strategy {}: USING takes '{}'", quote(strategy->text), fmt::join(known, "', '")),
        strategy->span, suggest_spelling(name, known)}};
  }
  return name;
}

}  // namespace trotter::pig::binding
