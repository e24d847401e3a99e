#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "lang/syntax/mapped_text.hpp"
#include "lang/syntax/token.hpp"

namespace trotter::pig {

/// Splits a script into statements, up to its end, a `quit` or a fault. The tokens refer to `source`.
std::vector<TokenList> tokenise(const MappedText& source);

/// Grunt's commands, in lower case.
std::span<const std::string_view> command_names();

/// Whether the statement at the start of `text` is one of Grunt's commands, which are split into words as a shell's
/// are.
bool starts_command(std::string_view text);

/// The length of the `DEFINE name(...) ... {...}` that starts `text`, or else 0.
size_t macro_definition_length(std::string_view text);

}  // namespace trotter::pig
