#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/type.hpp"

/// Reads Pig's spelling of types and schemas. What the text leaves open is Kind::bytes: a field with no type, the
/// values of `map[]`, and the elements of `tuple()` (an open tuple) and of `bag{}` (a list of open tuples).
namespace trotter {

/// `a:int, b:{(x, y:long)}`. Throws Error.
std::vector<Field> parse_schema(std::string_view text);

/// `int` or `map[chararray]`. Throws Error.
Type parse_type(std::string_view text);

}  // namespace trotter
