#pragma once

#include <vector>

#include "lang/syntax/mapped_text.hpp"
#include "lang/syntax/token.hpp"

namespace trotter::hive {

/// The tokens of one statement, which refer to `statement`. They close with a supplied `;` and the end token. The text
/// of a name is in lower case. `==`, `!=` and `!` have the keys `=`, `<>` and NOT. Throws Error.
std::vector<Token> tokenise(const MappedText& statement);

}  // namespace trotter::hive
