#include "udf/string/text_kernel.hpp"

#include <algorithm>

#include "runtime/error.hpp"

namespace trotter {

std::string_view java_trim(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') {
    text.remove_prefix(1);
  }
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') {
    text.remove_suffix(1);
  }
  return text;
}

bool all_ascii(const Batch& arguments) {
  return std::ranges::all_of(arguments.columns, [](const Vector& column) {
    return column.ascii || !column.type.is_textual() ||
           (column.constant && column.size > 0 && utf8::is_ascii(column.text(0)));
  });
}

BoundFunction keeping_ascii(BoundFunction function) {
  function.kernel = [kernel = std::move(function.kernel)](const Batch& arguments, Arena& arena) {
    Vector result = kernel(arguments, arena);
    result.ascii = all_ascii(arguments);
    return result;
  };
  return function;
}

Overload keeping_ascii(Overload overload) {
  overload.bind = [bind = std::move(overload.bind)](const Call& call) { return keeping_ascii(bind(call)); };
  return overload;
}

std::optional<std::string_view> constant_text(const Argument& argument) {
  const std::optional<Value>& value = argument.constant;
  if (!value || value->is_null() || value->type() != Kind::string) {
    return std::nullopt;
  }
  return value->as<std::string_view>();
}

std::string_view only_option(const Call& call, std::string_view otherwise) {
  if (call.options.size() > 1) {
    fail("{} takes at most one constructor argument, not {}", call.name, call.options.size());
  }
  return call.options.empty() ? otherwise : call.options[0];
}

Vector parts_vector(Type type, std::span<const Range> ranges, const uint8_t* nulls, const Vector& parts, Arena& arena) {
  const Type element = type.element();
  Vector elements = parts;
  if (element == Kind::tuple) {
    elements = tuple_vector(element, {&parts, 1}, parts.size, arena);
  } else if (element == Kind::open_tuple) {
    const auto singles = arena.allocate_span<Range>(parts.size);
    for (uint32_t part = 0; part < parts.size; ++part) {
      singles[part] = {part, 1};
    }
    elements = ranged_vector(element, singles, nullptr, parts, arena);
  }
  return ranged_vector(type, ranges, nulls, elements, arena);
}

}  // namespace trotter
