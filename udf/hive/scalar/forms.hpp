#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/time/zone.hpp"
#include "udf/hive/cast.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/slots.hpp"
#include "udf/string/text_kernel.hpp"

// Ways to make a function's forms from one kernel.

namespace trotter::hive {

using Text = std::string_view;

inline Type string_array() {
  return Type::array(Kind::string);
}

/// `overload` for other parameter types that have the same slots, such as BINARY for STRING.
Overload taking(std::vector<Type> parameters, Overload overload);

/// The forms of a function whose first parameter is a STRING, or a BINARY in its place.
std::vector<Overload> on_text_or_binary(const Overload& on_text);

/// `overload`, and a form for each number of its last arguments that may be left out. `defaults` stand for those.
std::vector<Overload> with_defaults(const Overload& overload, const std::vector<Value>& defaults);

/// The function followed by Hive's cast to `type`.
BoundFunction casting_result(BoundFunction function, Type type);

/// Makes the function take a `from` at `position`, which `convert` turns into what it took there before.
void convert_argument(BoundFunction& function, size_t position, Type from, Cast convert);

/// A function whose value is settled now, whatever its arguments.
BoundFunction bind_constant(Value value);
/// The form with no arguments whose value `settle` gives while the call is bound.
Overload constant_form(Value (*settle)(const Call&));

/// The zone in which timestamps become instants and back.
Zone session_zone(const Call& call);

/// Throws Error unless the argument is a constant STRING. `what` names it for the message.
Text require_constant_text(const Call& call, size_t index, Text what);

}  // namespace trotter::hive
