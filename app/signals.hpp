#pragma once

#include <atomic>

// SIGINT, SIGTERM and SIGHUP. Each sets the cancel flag and keeps interrupting every thread's system calls, so a wait
// on a pipe or a lock ends with EINTR, which must not be retried. Work that has not stopped within a second is ended as
// a crash would end it, and the next run tidies up.

namespace trotter::signals {

/// Call it once, first. Gives the cancel flag.
const std::atomic<bool>& watch();

/// From now on SIGINT only cancels, and the program lives on.
void survive_interrupts();

/// Clears the cancel flag, or gives false if the program has been told to end.
[[nodiscard]] bool resume();

/// Ends the program: by the signal that asked for that, if one did, or else with `code`.
[[noreturn]] void finish(int code);

}  // namespace trotter::signals
