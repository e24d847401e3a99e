#include "udf/lua/routine.hpp"

#include "runtime/error.hpp"
#include "runtime/text/value_text.hpp"
#include "udf/hive/value_text.hpp"
#include "udf/lua/columns.hpp"
#include "udf/lua/interpreter.hpp"
#include "udf/lua/result_schema.hpp"
#include "udf/registry.hpp"

namespace trotter::lua {
namespace {

std::string show_arguments(const Batch& arguments, Type tuple, uint32_t row, Routine::Dialect dialect, Arena& arena) {
  std::string shown;
  for (size_t i = 0; i < arguments.columns.size(); ++i) {
    Vector value = take(arguments[i], {&row, 1}, arena);
    value.type = tuple.fields()[i].type;
    const std::string text =
        quote((dialect == Routine::Dialect::pig ? to_text(value, arena) : hive::to_console_text(value, arena)).text(0));
    shown += i == 0 ? "" : ", ";
    shown += value.is_null(0) ? "nil" : value.type.is_number() ? text.substr(1, text.size() - 2) : text;
  }
  return shown;
}

}  // namespace

Routine::Routine(const Call& call, Dialect dialect) : functions_{call.environment->functions}, dialect_{dialect} {
  const Export definition = Export::named(call.name);
  key_ = definition.key;
  place_ = functions_->place_of(call.name);
  const std::string_view entry = std::string_view{call.name}.substr(0, call.name.find_first_of("#@"));
  description_ = fmt::format("{{kind='{}',path={},key={},options={{", entry.substr(entry.find(':') + 1),
                             string_literal(definition.path), string_literal(key_));
  for (const std::string& option : call.options) {
    description_ += string_literal(option) + ',';
  }
  description_ += "},types={";
  std::vector<Field> arguments;
  for (const Argument& argument : call.arguments) {
    arguments.push_back({.type = argument.type});
    description_ += string_literal(type_text(argument.type)) + ',';
  }
  description_ += '}';
  arguments_ = Type::tuple(arguments);

  try {
    Interpreter& lua = interpreter();
    const std::scoped_lock lock{lua.mutex};
    const std::string schema{lua.run({{"schema", description_ + '}'}})};
    try {
      result_ = entry == storer_entry     ? Field{.type = Kind::bytes}
                : entry == loader_entry   ? Field{.type = loaded_row(schema)}
                : dialect == Dialect::pig ? pig_result(schema, arguments)
                                          : hive_result(schema, arguments);
    } catch (const Error& error) {
      fail("{}: {}", definition.path, error.what());
    }
  } catch (const Error& error) {
    fail_because(error);
  }
  description_ += fmt::format(",arguments={},result={}}}", describe_type(arguments_), describe_type(result_.type));
}

void Routine::fail_because(const Error& cause, std::string arguments) const {
  throw Error{Diagnostic{.message = fmt::format("{}{} failed: {}", key_, arguments, cause.what()),
                         .span = place_,
                         .hint = cause.diagnostic().hint}};
}

void Routine::run(Interpreter& interpreter, std::string_view loop, const Batch& arguments, Arena& arena) const {
  interpreter.frame.rows = static_cast<int32_t>(arguments.rows);
  if (arguments.columns.size() == arguments_.fields().size()) {
    interpreter.frame.input = lend_columns(arguments, arguments_, arena);
  }
  try {
    interpreter.run({{"run", description_, loop}});
  } catch (const Error& error) {
    const int32_t row = interpreter.frame.row;
    fail_because(error,
                 row < 0 ? "" : fmt::format("({})", show_arguments(arguments, arguments_, row, dialect_, arena)));
  }
}

Vector Routine::collect(Interpreter& interpreter, Arena& arena) const try {
  return collect_result(result_.type, interpreter.frame, arena);
} catch (const Error& error) {
  // The latest row to be read need not be the one at fault.
  interpreter.frame.row = -1;
  fail_because(error);
}

Vector Routine::call(const Batch& arguments, Arena& arena, std::vector<Misread>* misreads) const {
  Interpreter& lua = interpreter();
  const std::scoped_lock lock{lua.mutex};
  lua.misreads().clear();
  run(lua, "call", arguments, arena);
  if (misreads != nullptr) {
    misreads->swap(lua.misreads());
  }
  return collect(lua, arena);
}

std::optional<size_t> Routine::failed_row() const {
  Interpreter& lua = interpreter();
  const std::scoped_lock lock{lua.mutex};
  return lua.frame.row < 0 ? std::nullopt : std::optional<size_t>{lua.frame.row};
}

// A Lua function may count, warn or draw a random number, so none is moved or folded.
void register_functions(FunctionRegistry& registry, Routine::Dialect dialect) {
  const auto named = [dialect](std::string_view name) {
    return dialect == Routine::Dialect::pig ? FunctionInfo{.pig = name} : FunctionInfo{.hive = name};
  };
  const auto bind_scalar = [dialect](const Call& call) {
    const auto routine = std::make_shared<const Routine>(call, dialect);
    return BoundFunction{
        .result = routine->result(),
        .kernel = [routine](const Batch& arguments, Arena& arena) { return routine->call(arguments, arena); },
        .deterministic = false};
  };
  const auto bind_aggregate = [dialect](const Call& call) {
    const Routine routine{call, dialect};
    return BoundFunction{.result = routine.result(), .aggregator = make_aggregator(routine), .deterministic = false};
  };
  registry.add(named(scalar_entry), {{.bind = bind_scalar}});
  registry.add_aggregate(named(aggregate_entry), {{.bind = bind_aggregate}});
}

}  // namespace trotter::lua
