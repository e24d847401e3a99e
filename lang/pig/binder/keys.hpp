#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/pig/binder/script.hpp"

// What GROUP and JOIN have in common.

namespace trotter::pig::binding {

std::vector<Relation> bind_keyed_inputs(Script& script, std::span<const ast::KeyedInput> inputs);

/// The keys of each input, cast so that all have the same types. `ALL` is the constant 'all'.
std::vector<Row> bind_keys(Script& script, std::span<const ast::KeyedInput> inputs,
                           std::span<const Relation> relations);

/// The values that make a key match nothing if one is null: its members or, if it is one tuple, that tuple's fields.
std::vector<ExprPtr> key_parts(const Row& key);

/// The strategy after USING in lower case, or "" if there is none. Throws Error if it is not among `known`.
std::string check_strategy(const std::optional<ast::Name>& strategy, const std::vector<std::string>& known);

}  // namespace trotter::pig::binding
