#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lang/pig/binder/library.hpp"
#include "lang/pig/binder/row.hpp"
#include "lang/pig/syntax/ast.hpp"
#include "lang/plan/computation.hpp"

namespace trotter::pig::binding {

using plan::Computation;

/// Where Hadoop would have a relation's rows, which decides how its part files are named and counted.
struct Stage {
  bool shuffled = false;
  /// The number of reducers, or 0 if the script has not chosen one.
  size_t parallel = 0;
};

struct Relation {
  plan::NodeId node{};
  /// Over the node's columns. Each term is a column, a constant or a tuple of such.
  Row row;
  Stage stage;
  /// The alias that it was first given, which names its bag in a GROUP and prefixes its fields in a JOIN.
  std::string name;
  /// The types of the aliases in the FOREACH block that made it.
  std::map<std::string, Type> block_aliases;

  /// The same fields, from a node that passes this one's columns on.
  [[nodiscard]] Relation through(plan::NodeId next) const { return {next, row, stage}; }
};

/// A lambda's variable or an Unnest's column, and the list that it runs over.
struct Loop {
  ExprPtr list;
  Column element;

  [[nodiscard]] ExprPtr variable() const { return make_column(element); }
};

/// What one statement made of an alias.
struct Definition {
  std::string alias;
  Relation relation;
  /// The earlier definitions that it reads.
  std::set<size_t> sources;
};

/// All that binding a script has gathered so far.
struct Script {
  const Environment& environment;
  plan::Plan plan;
  Library library{environment.functions};
  std::deque<Definition> definitions;
  /// The latest definition of each alias.
  std::map<std::string, size_t> relations;
  /// The definitions that `relation` has given to the present statement.
  mutable std::set<size_t> consulted;
  std::map<std::string, StreamCommand> commands;
  /// What `@` stands for.
  std::string last_alias;
  size_t nameless_relations = 0;
  std::vector<plan::NodeId> pending_outputs;
  std::vector<plan::NodeId> scalars;
  /// The tuple that was last projected from a bag, and its fields' names: a FOREACH may project thousands of them.
  std::pair<Type, Row> projected{Kind::bytes, Row{}};

  /// A name for a relation that the script gives none, which no script can spell.
  std::string invent_name();
  void define(const std::string& alias, Relation relation);
  /// Throws Error if there is no such relation.
  [[nodiscard]] const Relation& relation(const ast::Name& alias) const;

  /// A relation whose fields are any expressions over `node`.
  Relation compute(plan::NodeId node, const Row& row, Stage stage);
  Loop loop_over(ExprPtr list);
  /// A field of a relation that has one row, as a value that any expression may use.
  ExprPtr scalar(const Relation& source, const ExprPtr& field, const ast::Name& alias);

  /// `make_cast`, with the session's time zone.
  [[nodiscard]] ExprPtr cast(const ExprPtr& value, Type target, const Span& span) const;
  /// As `cast`, except that a tuple of another width is padded or cut where a cast would give null.
  ExprPtr fit(const ExprPtr& value, Type target, const Span& span);
};

}  // namespace trotter::pig::binding
