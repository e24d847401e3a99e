#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace trotter {

/// The members of Java's `\p{name}`, as they are written between the brackets of a PCRE2 class; nothing if Java has no
/// such name. The names of scripts are left for PCRE2 to check. `unicode` says whether the flag `U` is on.
std::optional<std::string> java_property_members(std::string_view name, bool unicode);

}  // namespace trotter
