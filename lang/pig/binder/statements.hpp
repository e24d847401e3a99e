#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "lang/pig/binder/script.hpp"

// Each relational statement. They add nodes to the plan, and throw Error for a mistake.

namespace trotter::pig::binding {

/// The relation has no name, unless it is an existing one.
Relation bind_operator(Script& script, const ast::Operator& op);
/// The relation always has a name.
Relation bind_input(Script& script, const ast::Input& input);
/// The inputs of one operator, which may not list an alias twice.
std::vector<Relation> bind_inputs(Script& script, std::span<const ast::Input> inputs);
/// The stage after an operator that Hadoop carries out with a shuffle.
Stage shuffle(const ast::Operator& op);
/// `what` is a clause that names the Java class or jar `name`.
[[noreturn]] void fail_java(std::string_view what, const ast::Name& name);

Relation bind(Script& script, const ast::Load& load, const ast::Operator& op);
Relation bind(Script& script, const ast::Store& store, const ast::Operator& op);
Relation bind(Script& script, const ast::Stream& stream, const ast::Operator& op);
Relation bind(Script& script, const ast::Foreach& foreach, const ast::Operator& op);
Relation bind(Script& script, const ast::Filter& filter, const ast::Operator& op);
Relation bind(Script& script, const ast::Sample& sample, const ast::Operator& op);
Relation bind(Script& script, const ast::Order& order, const ast::Operator& op);
Relation bind(Script& script, const ast::Limit& limit, const ast::Operator& op);
Relation bind(Script& script, const ast::Rank& rank, const ast::Operator& op);
Relation bind(Script& script, const ast::Group& group, const ast::Operator& op);
Relation bind(Script& script, const ast::Cube& cube, const ast::Operator& op);
Relation bind(Script& script, const ast::Distinct& distinct, const ast::Operator& op);
Relation bind(Script& script, const ast::Join& join, const ast::Operator& op);
Relation bind(Script& script, const ast::Cross& cross, const ast::Operator& op);
Relation bind(Script& script, const ast::Union& merge, const ast::Operator& op);
Relation bind(Script& script, const ast::Realias& realias, const ast::Operator& op);
Relation bind(Script& script, const ast::MapReduce& job, const ast::Operator& op);

void bind_split(Script& script, const ast::Split& split);
void bind_assert(Script& script, const ast::Assert& assertion, const Span& span);
void define_command(Script& script, const ast::DefineCommand& definition);

/// A relation's rows as an output or a command sees them.
plan::RowShape row_shape(const Row& row);

/// Whether a STORE that has not run yet writes to the files or the table that `load` reads.
bool reads_pending_store(const Script& script, const ast::Load& load);

}  // namespace trotter::pig::binding
