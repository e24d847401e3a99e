#pragma once

#include <string_view>

#include "lang/syntax/expectations.hpp"

namespace trotter::pig {

/// The syntax error, with a hint if it looks like a common slip.
Diagnostic diagnose(const TokenList& statement, const Expectations& expectations);

/// Phrases that hints depend on.
namespace phrase {
inline constexpr std::string_view alias = "an alias";
inline constexpr std::string_view field = "a field";
inline constexpr std::string_view expression = "an expression";
inline constexpr std::string_view string = "a string in single quotes";
}  // namespace phrase

}  // namespace trotter::pig
