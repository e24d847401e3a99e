// reflect and reflect2, for the Java methods that trotter has stand-ins for.

#include <algorithm>

#include "runtime/error.hpp"
#include "udf/hive/scalar/forms.hpp"
#include "udf/hive/value_text.hpp"
#include "udf/string/java_methods.hpp"

namespace trotter::hive {
namespace {

Type java_type(Type type) {
  if (is_integral(type)) {
    return type.kind();
  }
  if (type == Meaning::decimal) {
    return Kind::float64;
  }
  return is_numeric(type) || is_plain(type, Kind::boolean) || type.is_nested() ? type : Kind::string;
}

std::vector<Type> java_types(std::span<const Argument> arguments) {
  std::vector<Type> types;
  for (const Argument& argument : arguments) {
    types.push_back(java_type(argument.type));
  }
  return types;
}

/// If no method takes just these types, one that takes longs for the ints will do.
BoundFunction find_method(const std::string& name, std::vector<Type> parameters, Receiver receiver) {
  if (std::ranges::contains(parameters, Type{Kind::int32}) && std::ranges::contains(parameters, Type{Kind::int64})) {
    try {
      return bind_java_method(name, parameters, receiver);
    } catch (const Error&) {
      std::ranges::replace(parameters, Type{Kind::int32}, Type{Kind::int64});
    }
  }
  return bind_java_method(name, parameters, receiver);
}

/// A row on which the method throws gives null.
Vector call_catching(const Kernel& method, Type type, const Batch& arguments, Arena& arena) {
  try {
    return method(arguments, arena);
  } catch (const Error&) {
    if (arguments.rows <= 1) {
      return null_vector(type, arguments.rows, arena);
    }
  }
  const auto results = arena.allocate_span<Vector>(arguments.rows);
  for (uint32_t row = 0; row < arguments.rows; ++row) {
    results[row] = call_catching(method, type, take(arguments, {&row, 1}, arena), arena);
  }
  return concatenate(results, arena);
}

BoundFunction bind_reflect(const Call& call) {
  constexpr size_t names = 2;
  const Text class_name = require_constant_text(call, 0, "a class's name");
  const Text method = require_constant_text(call, 1, "a method's name");
  BoundFunction bound = find_method(fmt::format("{}.{}", class_name, method),
                                    java_types(std::span{call.arguments}.subspan(names)), Receiver::none);
  bound.kernel = [kernel = std::move(bound.kernel), type = bound.result.type](const Batch& arguments, Arena& arena) {
    return to_file_text(call_catching(kernel, type, {arguments.columns.subspan(names), arguments.rows}, arena), arena);
  };
  bound.result = {.type = Kind::string};
  bound.parameters.insert(bound.parameters.begin(), names, Kind::string);
  return bound;
}

/// A number's own methods are its class's static ones, which take it first.
BoundFunction bind_reflect2(const Call& call) {
  const Text method = require_constant_text(call, 1, "a method's name");
  const Type type = call.arguments[0].type;
  const Text class_name = is_text(type)                 ? "String"
                          : is_plain(type, Kind::int32) ? "Integer"
                          : type == Kind::int64         ? "Long"
                          : type == Kind::float32       ? "Float"
                          : type == Kind::float64       ? "Double"
                                                        : "";
  if (class_name.empty()) {
    refuse_arguments(call, "a STRING, INT, BIGINT, FLOAT or DOUBLE, a method's name and its arguments");
  }
  std::vector<Type> parameters = java_types(call.arguments);
  parameters.erase(parameters.begin() + 1);
  BoundFunction bound = find_method(fmt::format("java.lang.{}.{}", class_name, method), parameters,
                                    is_text(type) ? Receiver::first_argument : Receiver::none);
  bound.kernel = [kernel = std::move(bound.kernel)](const Batch& arguments, Arena& arena) {
    const auto columns = arena.allocate_span<Vector>(arguments.columns.size() - 1);
    std::ranges::copy(arguments.columns.subspan(1), columns.begin());
    columns[0] = arguments[0];
    return kernel({columns, arguments.rows}, arena);
  };
  bound.parameters.insert(bound.parameters.begin() + 1, Kind::string);
  return bound;
}

}  // namespace

void register_reflection(FunctionRegistry& registry) {
  registry.add(
      {.hive = "reflect",
       .aliases = {"java_method"},
       .usage = "class, method, argument, ...",
       .summary = "Calls a common static method of Java's, and gives its result as a string, or NULL if it throws.",
       .example = "'java.net.URLDecoder', 'decode', 'grey+heron%21', 'UTF-8'",
       .gives = "grey heron!"},
      {{.bind = bind_reflect}});
  registry.add({.hive = "reflect2",
                .usage = "value, method, argument, ...",
                .summary = "Calls a common Java method of a string or a number. The result keeps its type.",
                .example = "'heron', 'startsWith', 'her'",
                .gives = "true"},
               {{.bind = bind_reflect2}});
}

}  // namespace trotter::hive
