#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/time/zone.hpp"
#include "runtime/vector/vector.hpp"

// The families of casts that `cast_vector` chooses between. Each requires `can_cast`, and types of different shapes.

namespace trotter::casts {

struct Context {
  Arena& arena;
  /// For datetimes that name no zone.
  Zone zone;
};

/// What becomes of a tuple that is not as wide as the type it is cast to.
enum class OtherWidth : uint8_t {
  null,
  /// It is cut, or padded with nulls. Pig checks no widths within a bag or a bytearray, and reads fields by position.
  fit,
};

Vector cast(const Vector& vector, Type to, const Context& context, OtherWidth other_width = OtherWidth::null);

/// Between booleans, numbers and datetimes.
Vector cast_number(const Vector& vector, Kind to, const Context& context);
/// From `bytes` or `string` to a boolean, number, datetime or `string`.
Vector cast_text(const Vector& text, Kind to, const Context& context);
/// From one nested type to another, member by member.
Vector cast_members(const Vector& vector, Type to, const Context& context, OtherWidth other_width);
/// From `dynamic`, each value by its own kind. A value that has no such cast gives null.
Vector cast_dynamic(const Vector& vector, Type to, const Context& context);

/// Text as int32_t, int64_t, float or double. `full_rule` reads what runtime/text/plain_numbers.hpp does not.
template <class T>
Vector read_numbers(const Vector& text, std::optional<T> (*full_rule)(std::string_view), Arena& arena);
/// Bytes as strings, repaired where they are not UTF-8.
Vector to_string(const Vector& text, Arena& arena);

/// Whether a textual vector is all ASCII, by its hint or else by looking.
bool is_ascii(const Vector& text);

}  // namespace trotter::casts
