#pragma once

#include <string_view>

namespace trotter {

/// Writes and flushes standard output. Gives false if its reader has gone, as `head` does; other failures throw Error.
bool write_output(std::string_view bytes);

/// Tells the user something, as a line on standard error.
void write_notice(std::string_view line);

}  // namespace trotter
