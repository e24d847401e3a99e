#include "lang/pig/binder/binder.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "lang/pig/binder/statements.hpp"
#include "lang/pig/binder/walk.hpp"
#include "lang/plan/structure.hpp"

namespace trotter::pig {
namespace {

using binding::Relation;
using binding::Row;
using binding::Script;

void assign(Script& script, const ast::Assign& statement) {
  Relation relation = binding::bind_operator(script, statement.value);
  const std::string& alias = statement.alias.text;
  if (alias.empty() && std::holds_alternative<ast::Store>(statement.value.value)) {
    return;
  }
  script.define(alias.empty() || alias == "@" ? script.invent_name() : alias, std::move(relation));
}

void bind_statement(Script& script, const ast::Statement& statement) {
  if (const auto* assignment = std::get_if<ast::Assign>(&statement.value)) {
    assign(script, *assignment);
  } else if (const auto* split = std::get_if<ast::Split>(&statement.value)) {
    binding::bind_split(script, *split);
  } else if (const auto* assertion = std::get_if<ast::Assert>(&statement.value)) {
    binding::bind_assert(script, *assertion, statement.span);
  } else if (const auto* function = std::get_if<ast::DefineFunction>(&statement.value)) {
    script.library.define(*function);
  } else if (const auto* code = std::get_if<ast::Register>(&statement.value)) {
    script.library.add(*code);
  } else if (const auto* command = std::get_if<ast::DefineCommand>(&statement.value)) {
    binding::define_command(script, *command);
  } else {
    internal_error("the binder was given a statement that is the session's to run");
  }
}

std::string describe_row(const std::string& name, const Row& row) {
  if (!row.has_schema()) {
    return fmt::format("Schema for {} unknown.", name);
  }
  std::string fields;
  for (const binding::Term& term : row.terms()) {
    fields += fields.empty() ? "" : ",";
    fields += term.name.empty() ? "" : term.name + ": ";
    // The constant has no tuple to describe.
    fields += same(term.expr, binding::empty_bag()) ? "{}" : spell(term.type());
  }
  return fmt::format("{}: {{{}}}", name, fields);
}

}  // namespace

Binder::Binder(const Environment& environment) : script_{std::make_unique<Script>(environment)} {}
Binder::Binder(const Binder& other) : script_{std::make_unique<Script>(*other.script_)} {}
Binder::Binder(Binder&&) noexcept = default;
Binder& Binder::operator=(Binder&&) noexcept = default;
Binder::~Binder() = default;

void Binder::check_functions(std::span<const ast::Statement> statements) const {
  script_->library.check(statements, script_->environment.settings);
}

std::vector<Diagnostic> Binder::unresolved_functions(const ast::Statement& statement) const {
  using Role = binding::Library::Role;
  std::vector<Diagnostic> found;
  const auto resolve = [&](const std::optional<ast::FunctionSpec>& written, Role role) {
    try {
      if (written) {
        std::ignore = script_->library.resolve(*written, role, script_->environment.settings);
      }
    } catch (const Error& error) {
      found.push_back(error.diagnostic());
    }
  };
  binding::walk(
      statement,
      {.on_load = [&](const ast::Load& load) { resolve(load.loader, Role::loader); },
       .on_store = [&](const ast::Store& store) { resolve(store.storer, Role::storer); },
       .on_call = [&](const ast::Expr& call) { resolve(ast::FunctionSpec{{call.text, call.span}}, Role::function); }});
  return found;
}

bool Binder::loads_pending_store(const ast::Statement& statement) const {
  bool found = false;
  const auto look_at = [&](const ast::Load& load) { found = found || binding::reads_pending_store(*script_, load); };
  binding::walk(statement, {.on_load = look_at});
  return found;
}

void Binder::bind(const ast::Statement& statement) {
  const size_t pending = script_->pending_outputs.size();
  script_->consulted.clear();
  try {
    bind_statement(*script_, statement);
  } catch (Error& error) {
    script_->pending_outputs.resize(pending);
    error.locate(statement.span);
    throw;
  }
}

void Binder::forget(const std::string& alias) {
  script_->relations.erase(alias);
  script_->last_alias = alias;
}

bool Binder::has_outputs() const {
  return !script_->pending_outputs.empty();
}

std::vector<plan::NodeId> Binder::take_outputs() {
  std::vector<plan::NodeId> outputs = std::exchange(script_->pending_outputs, {});
  for (const plan::NodeId id : outputs) {
    StoreTarget& target = script_->plan.get_if<plan::Output>(id)->store;
    if (target.shuffled && target.parts == 0) {
      const int64_t parallel = script_->environment.settings.integer("default_parallel", 0);
      target.parts = static_cast<size_t>(std::max<int64_t>(parallel, 0));
    }
  }
  return outputs;
}

plan::NodeId Binder::dump(const ast::Input& input) {
  const Relation relation = binding::bind_input(*script_, input);
  return script_->plan.add(plan::Output{
      .input = relation.node,
      .rows = binding::row_shape(relation.row),
      .target = plan::Output::Target::console,
      .span = input.alias.span,
  });
}

std::string Binder::describe(const ast::Describe& statement) {
  const Relation relation = binding::bind_input(*script_, statement.input);
  const std::string& written = statement.input.alias.text;
  const std::string& name = written.empty() ? relation.name : written == "@" ? script_->last_alias : written;
  if (!statement.nested) {
    return describe_row(name, relation.row);
  }

  const ast::Name& nested = *statement.nested;
  const auto found = relation.block_aliases.find(nested.text);
  if (found == relation.block_aliases.end()) {
    fail_at(nested.span, "'{}' was not made by a FOREACH block with an alias '{}'", name, nested.text);
  }
  const Type type = found->second;
  const Row row = type == Kind::list ? Row::of_tuple(null_of(type.element())) : Row::of_value(null_of(type));
  return describe_row(name + "::" + nested.text, row);
}

std::vector<Binder::Step> Binder::steps_to(const ast::Name& alias) const {
  script_->consulted.clear();
  std::ignore = script_->relation(alias);
  std::vector<Step> steps;
  for (std::set<size_t> wanted = script_->consulted; !wanted.empty();) {
    const auto& [name, relation, sources] = script_->definitions[wanted.extract(std::prev(wanted.end())).value()];
    steps.emplace_back(name, relation.node, binding::row_shape(relation.row));
    wanted.insert(sources.begin(), sources.end());
  }
  std::ranges::reverse(steps);
  return steps;
}

const plan::Plan& Binder::plan() const {
  return script_->plan;
}

std::map<std::string, std::vector<Field>> Binder::relations() const {
  std::map<std::string, std::vector<Field>> found;
  for (const auto& [alias, latest] : script_->relations) {
    const Relation& relation = script_->definitions[latest].relation;
    if (!alias.contains('-')) {
      found[alias] = relation.row.has_schema() ? relation.row.schema() : std::vector<Field>{};
    }
  }
  return found;
}

std::vector<std::string> Binder::own_functions() const {
  return script_->library.own_names();
}

plan::Plan Binder::plan_for(std::vector<plan::NodeId>& outputs) {
  plan::Plan part;
  // Columns keep their ids, so the copy must not give those out again.
  for (const ColumnId unused = script_->plan.new_column(); part.new_column() != unused;) {
  }
  const plan::Graph graph{script_->plan, outputs};
  std::map<plan::NodeId, plan::NodeId> copies;
  for (const plan::NodeId id : graph.order()) {
    copies[id] = part.add(script_->plan[id]);
    for (const Column& column : plan::own_columns(script_->plan[id])) {
      part.name_column(column.id, script_->plan.name_of(column.id));
    }
    for (const plan::Edge& edge : plan::edges(part[copies[id]])) {
      *edge.input = copies.at(*edge.input);
    }
  }
  for (plan::NodeId& output : outputs) {
    output = copies.at(output);
  }
  return part;
}

}  // namespace trotter::pig
