#pragma once

#include <string_view>

#include "runtime/memory/arena.hpp"

// Java's changes of case, in an English locale. The text must be valid UTF-8.

namespace trotter {

/// `String.toUpperCase`, which may change the length: ß becomes SS.
std::string_view upper_case(std::string_view text, Arena& arena);
/// `String.toLowerCase`, which knows that a sigma at the end of a word has its own form.
std::string_view lower_case(std::string_view text, Arena& arena);
/// `String.equalsIgnoreCase`, which compares one character with one.
bool equals_ignoring_case(std::string_view a, std::string_view b);

}  // namespace trotter
