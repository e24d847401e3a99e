#pragma once

#include <span>

#include "app/shell/dialect.hpp"
#include "runtime/environment.hpp"

namespace trotter::shell {

/// Sets what differs at a prompt: results are tables, if they go to a terminal. Call it before making a session.
void prepare(Environment& environment);

/// Runs the user's start-up scripts, and then what is typed, until the user quits. Errors are reported, and Ctrl-C
/// stops only the entry that is running. Requires that standard input is a terminal.
void run(Dialect& dialect, std::span<const MappedText> startup, const Environment& environment);

}  // namespace trotter::shell
