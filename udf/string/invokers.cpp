// Pig's dynamic invokers. As in Pig, the method alone settles the type of the result.

#include <algorithm>

#include "runtime/error.hpp"
#include "udf/registry.hpp"
#include "udf/string/java_methods.hpp"
#include "udf/string/letter_case.hpp"

namespace trotter {
namespace {

Type parameter_type(std::string_view name) {
  constexpr std::pair<std::string_view, Kind> types[] = {{"String", Kind::string},
                                                         {"int", Kind::int32},
                                                         {"long", Kind::int64},
                                                         {"float", Kind::float32},
                                                         {"double", Kind::float64}};
  for (const auto& [known, kind] : types) {
    if (equals_ignoring_case(name, known)) {
      return kind;
    }
  }
  fail("an invoker's parameters may be String, int, long, float or double, not {}", quote(name));
}

std::vector<Type> parameter_types(std::string_view names) {
  std::vector<Type> types;
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(' '));
    types.push_back(parameter_type(name));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
  }
  return types;
}

BoundFunction bind_invoker(const Call& call) {
  const std::vector<std::string>& options = call.options;
  if (options.empty() || options.size() > 3) {
    fail("{0} must be given a method first, as in DEFINE f {0}('java.lang.Long.toHexString', 'long')", call.name);
  }
  const std::vector<Type> parameters = parameter_types(options.size() > 1 ? options[1] : "");
  if (call.arguments.size() != parameters.size()) {
    fail("{} was defined with {} parameters, but is called with {}", options[0], parameters.size(),
         call.arguments.size());
  }
  const bool is_static = options.size() < 3 || options[2] == "true" || equals_ignoring_case(options[2], "static");
  return bind_java_method(options[0], parameters, is_static ? Receiver::none : Receiver::first_argument);
}

}  // namespace

void register_invokers(FunctionRegistry& registry) {
  const auto add = [&](FunctionInfo info) {
    info.usage = "argument, ...";
    registry.add(std::move(info), {{.bind = bind_invoker}});
  };
  add({.pig = "InvokeForString",
       .summary = "Calls a common Java method that gives a String. The options are its name and its parameters' types.",
       .example_options = "'java.net.URLDecoder.decode', 'String String'",
       .example = "'grey+heron%21', 'UTF-8'",
       .gives = "grey heron!"});
  add({.pig = "InvokeForInt",
       .summary = "As InvokeForString, for a method that gives an int.",
       .example_options = "'java.lang.Integer.parseInt', 'String int'",
       .example = "'ff', 16",
       .gives = "255"});
  add({.pig = "InvokeForLong",
       .summary = "As InvokeForString, for a method that gives a long.",
       .example_options = "'java.lang.Math.floorMod', 'long long'",
       .example = "-7L, 3L",
       .gives = "2"});
  add({.pig = "InvokeForFloat",
       .summary = "As InvokeForString, for a method that gives a float.",
       .example_options = "'java.lang.Float.parseFloat', 'String'",
       .example = "'2.5f'",
       .gives = "2.5"});
  add({.pig = "InvokeForDouble",
       .summary = "As InvokeForString, for a method that gives a double.",
       .example_options = "'java.lang.Math.hypot', 'double double'",
       .example = "3.0, 4.0",
       .gives = "5.0"});
}

}  // namespace trotter
