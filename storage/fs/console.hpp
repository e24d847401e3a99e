#pragma once

#include <string_view>

#include "runtime/terminal.hpp"

// Standard output and standard error. On a terminal, control characters are spelled out, so that data cannot drive it.

namespace trotter {

/// Writes and flushes standard output. Gives false if its reader has gone, as `head` does; other failures throw Error.
bool write_output(std::string_view bytes);

/// Writes standard error.
void write_errors(std::string_view bytes);

/// Tells the user something, as a line on standard error.
void write_notice(std::string_view line);

/// Writes text that has colours or cursor movements, as it is. The caller has escaped whatever users or data put in it.
bool write_styled(terminal::Stream stream, std::string_view text);

}  // namespace trotter
