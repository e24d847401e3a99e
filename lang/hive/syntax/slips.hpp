#pragma once

#include <string_view>

#include "lang/syntax/expectations.hpp"

namespace trotter::hive {

/// The syntax error, with a hint if it looks like a common slip.
Diagnostic diagnose(const Expectations& expectations);

/// Throws Error if the statement that starts here is HiveQL that trotter does not run.
void refuse_unsupported(const Token* first);

/// Phrases that hints depend on.
namespace phrase {
inline constexpr std::string_view name = "a name";
inline constexpr std::string_view table = "a table's name";
inline constexpr std::string_view expression = "an expression";
inline constexpr std::string_view subquery_alias = "a name for the subquery";
}  // namespace phrase

}  // namespace trotter::hive
