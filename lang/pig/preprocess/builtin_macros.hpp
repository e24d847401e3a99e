#pragma once

#include <optional>
#include <string_view>

namespace trotter::pig {

/// The text of a macro file that scripts import from DataFu's jar, such as `datafu/dedup.pig`.
std::optional<std::string_view> builtin_macro_file(std::string_view path);

}  // namespace trotter::pig
