#include "runtime/error.hpp"
#include "runtime/text/regex.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

BoundFunction bind_pluck_tuple(const Call& call) {
  check_counts(call, 1, any_number, 2);
  if (call.options.empty()) {
    fail("{0} must be defined with a prefix or pattern: DEFINE pluck {0}('a::')", call.name);
  }
  const std::string& prefix = call.options[0];
  Regex pattern{prefix, Regex::Mode::whole};
  const bool wanted = word_option(call, 1, "true") == "true";
  std::vector<size_t> positions;
  std::vector<Field> fields;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Argument& argument = call.arguments[i];
    if ((argument.name.starts_with(prefix) || pattern.match(argument.name)) == wanted) {
      positions.push_back(i);
      fields.push_back({argument.name, argument.type});
    }
  }
  const Type type = Type::tuple(std::move(fields));
  const auto pluck = [type, positions](const Batch& arguments, Arena& arena) {
    std::vector<Vector> plucked;
    for (const size_t position : positions) {
      plucked.push_back(arguments[position]);
    }
    return tuple_vector(type, plucked, arguments.rows, arena);
  };
  return {.result = {"plucked", type}, .kernel = pluck, .cheap = true};
}

}  // namespace

void register_pluck_tuple(FunctionRegistry& registry) {
  registry.add({.pig = "PluckTuple",
                .usage = "*",
                .summary = "Makes a tuple of the fields whose names start with, or match, the pattern that it is "
                           "defined with; with `'false'` after that, of the others.",
                .example_options = "'left::', 'false'",
                .example = "1, 'a'",
                .gives = "(1,a)"},
               {{.bind = bind_pluck_tuple}});
}

}  // namespace trotter
