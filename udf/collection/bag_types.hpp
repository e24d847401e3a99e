#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "udf/function.hpp"

// For binding functions of bags, tuples and maps. Whatever takes a Call throws Error, naming the function.

namespace trotter {

constexpr size_t any_number = SIZE_MAX;

/// Checks the number of arguments, and that of constructor arguments.
void check_counts(const Call& call, size_t least, size_t most, size_t most_options = 0);

/// The type to ask for an argument in: its own, or for a bytearray the most general one of that kind.
Type bag_parameter(const Call& call, size_t index);
Type tuple_parameter(const Call& call, size_t index);
Type map_parameter(const Call& call, size_t index);
/// `bag_parameter` for every argument.
std::vector<Type> bag_parameters(const Call& call);
/// Int, for an argument that is a whole number or a bytearray.
Type int_parameter(const Call& call, size_t index);
/// Chararray, for an argument that is one or a bytearray.
Type string_parameter(const Call& call, size_t index);
std::vector<Type> argument_types(const Call& call);

/// An argument that must be a constant, and not null.
int32_t constant_int(const Call& call, size_t index);
std::string_view constant_text(const Call& call, size_t index);
/// Whether an argument is the constant `null` or `{}`, whose type says nothing.
bool is_blank_constant(const Argument& argument);

int32_t int_option(const Call& call, size_t index, int32_t otherwise);
/// A constructor argument in lower case.
std::string word_option(const Call& call, size_t index, std::string_view otherwise);

/// The type of a field of a tuple or open tuple. Throws Error if a tuple is too narrow.
Type field_type(const Call& call, Type tuple, size_t position);
/// The open tuple that can hold any of these tuples or open tuples. Its fields are bytearrays.
Type open_type(std::span<const Type> tuples);
inline Type open_type(Type tuple) {
  return open_type({&tuple, 1});
}
/// The tuple that has the fields of each of these in turn. It is open if any of them is.
Type stitched_type(std::span<const Type> tuples);
inline Type appended_type(Type tuple, Field last) {
  return stitched_type({{tuple, Type::tuple({std::move(last)})}});
}

/// What to do where two values that must share a type have different ones.
enum class Mixing : uint8_t {
  /// Make them dynamic, so that each keeps its own type and text.
  keep_apart,
  /// The same, except that a later bytearray or narrower number takes the first one's type.
  prefer_first,
};

/// A type that both cast to, with the names of `first`.
Type common_type(Type first, Type second, Mixing mixing = Mixing::keep_apart);
/// The same for `types`, which stand for the arguments of `call`. Blank constants have no say.
Type common_type(const Call& call, std::span<const Type> types, Mixing mixing = Mixing::keep_apart);

}  // namespace trotter
