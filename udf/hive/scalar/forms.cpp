#include "udf/hive/scalar/forms.hpp"

#include <algorithm>

#include "runtime/error.hpp"

namespace trotter::hive {
namespace {

BoundFunction bind_shorter(const Overload& whole, const std::vector<Value>& missing, Call call) {
  const size_t given = call.arguments.size();
  for (const Value& value : missing) {
    call.arguments.push_back({.type = value.type(), .constant = value});
  }
  BoundFunction bound = whole.bind(call);
  bound.parameters.resize(std::min(given, bound.parameters.size()));
  bound.kernel = [kernel = std::move(bound.kernel), missing](const Batch& arguments, Arena& arena) {
    const auto columns = arena.allocate_span<Vector>(arguments.columns.size() + missing.size());
    std::ranges::transform(missing, std::ranges::copy(arguments.columns, columns.begin()).out,
                           [&](const Value& value) { return value.repeat(arguments.rows, arena); });
    return kernel({columns, arguments.rows}, arena);
  };
  return bound;
}

}  // namespace

Overload taking(std::vector<Type> parameters, Overload overload) {
  overload.parameters = std::move(parameters);
  overload.bind = [bind = std::move(overload.bind)](const Call& call) {
    BoundFunction bound = bind(call);
    bound.parameters.clear();
    return bound;
  };
  return overload;
}

std::vector<Overload> on_text_or_binary(const Overload& on_text) {
  std::vector<Type> parameters = on_text.parameters.value();
  parameters[0] = Binary::type();
  return {on_text, taking(std::move(parameters), on_text)};
}

std::vector<Overload> with_defaults(const Overload& overload, const std::vector<Value>& defaults) {
  std::vector<Overload> forms;
  std::vector<Type> parameters = overload.parameters.value();
  for (auto first_missing = defaults.end(); first_missing != defaults.begin();) {
    parameters.pop_back();
    forms.insert(forms.begin(), {.parameters = parameters,
                                 .bind = [overload, missing = std::vector(--first_missing, defaults.end())](
                                             const Call& call) { return bind_shorter(overload, missing, call); }});
  }
  forms.push_back(overload);
  return forms;
}

BoundFunction casting_result(BoundFunction function, Type type) {
  if (function.result.type != type) {
    function.kernel = [kernel = std::move(function.kernel), cast = bind_cast(function.result.type, type)](
                          const Batch& arguments, Arena& arena) { return cast(kernel(arguments, arena), arena); };
    function.result.type = type;
  }
  return function;
}

void convert_argument(BoundFunction& function, size_t position, Type from, Cast convert) {
  function.parameters[position] = from;
  function.cheap = false;
  function.kernel = [kernel = std::move(function.kernel), position, convert = std::move(convert)](
                        const Batch& arguments, Arena& arena) {
    const auto columns = arena.allocate_span<Vector>(arguments.columns.size());
    std::ranges::copy(arguments.columns, columns.begin());
    columns[position] = convert(columns[position], arena);
    return kernel({columns, arguments.rows}, arena);
  };
}

BoundFunction bind_constant(Value value) {
  const Type type = value.type();
  return {.result = {.type = type},
          .kernel = [value = std::move(value)](const Batch& arguments,
                                               Arena& arena) { return value.repeat(arguments.rows, arena); },
          .cheap = true};
}

Overload constant_form(Value (*settle)(const Call&)) {
  return {.parameters = std::vector<Type>{},
          .bind = [settle](const Call& call) { return bind_constant(settle(call)); }};
}

Zone session_zone(const Call& call) {
  return call.environment ? default_zone(call.environment->settings) : utc_zone;
}

Text require_constant_text(const Call& call, size_t index, Text what) {
  const std::optional<Text> text = index < call.arguments.size() ? constant_text(call.arguments[index]) : std::nullopt;
  if (!text) {
    fail("argument {} of '{}' must be {}, as a constant string", index + 1, call.name, what);
  }
  return *text;
}

}  // namespace trotter::hive
