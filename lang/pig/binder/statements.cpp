#include "lang/pig/binder/statements.hpp"

#include <set>

namespace trotter::pig::binding {

Relation bind(Script& script, const ast::Realias& realias, const ast::Operator& /*op*/) {
  return realias.input.nested ? bind_operator(script, *realias.input.nested) : script.relation(realias.input.alias);
}

Relation bind(Script& /*script*/, const ast::MapReduce& job, const ast::Operator& /*op*/) {
  fail_java("MAPREDUCE", job.jar);
}

Relation bind_operator(Script& script, const ast::Operator& op) {
  if (op.partitioner) {
    fail_java("PARTITION BY", *op.partitioner);
  }
  return located(op.span, [&] {
    return std::visit([&](const auto& statement) { return binding::bind(script, statement, op); }, op.value);
  });
}

Relation bind_input(Script& script, const ast::Input& input) {
  Relation relation = input.nested ? bind_operator(script, *input.nested) : script.relation(input.alias);
  if (relation.name.empty()) {
    relation.name = script.invent_name();
  }
  return relation;
}

std::vector<Relation> bind_inputs(Script& script, std::span<const ast::Input> inputs) {
  std::vector<Relation> relations;
  std::set<std::string> seen;
  for (const ast::Input& input : inputs) {
    const std::string& alias = input.alias.text;
    if (!input.nested && !seen.insert(alias).second) {
      throw Error{Diagnostic{fmt::format("'{}' is an input twice", alias), input.alias.span,
                             fmt::format("make a copy under another alias: copy = FOREACH {} GENERATE *;", alias)}};
    }
    relations.push_back(bind_input(script, input));
  }
  return relations;
}

Stage shuffle(const ast::Operator& op) {
  return {.shuffled = true, .parallel = op.parallel.value_or(0)};
}

void fail_java(std::string_view what, const ast::Name& name) {
  fail_at(name.span, "{} needs the Java code in {}, and trotter runs no Java", what, quote(name.text));
}

}  // namespace trotter::pig::binding
