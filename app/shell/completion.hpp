#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/shell/dialect.hpp"
#include "app/shell/line_editor.hpp"
#include "runtime/environment.hpp"

namespace trotter::shell {

/// What Tab does at an offset in an entry. It throws nothing.
Completion complete(const Dialect& dialect, std::string_view entry, size_t cursor, const Environment& environment);

/// The runs of letters, digits and underscores.
std::vector<std::string_view> words_in(std::string_view text);

/// The part of `text` after its last semicolon, without the blanks and comments at its start.
std::string_view last_statement(std::string_view text);

}  // namespace trotter::shell
