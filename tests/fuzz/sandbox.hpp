#pragma once

#include <string>

// What keeps a fuzzed script from doing harm. The fuzzer is linked so that it can start no program, and so that
// `local_file_system()` knows only the sandbox. For what bypasses that, as a log does, the kernel refuses writes.

namespace trotter::fuzz {

/// Makes the sandbox in TMPDIR, and makes it the only place that the process can write to, besides the folder that it
/// started in. Throws Error if the kernel has no Landlock.
void enter_sandbox();

/// Empties the sandbox, and moves the process to a new working folder in it, which is returned. `home`, `conf` and
/// `state` in that folder are the user's home, the configuration folder and TROTTER_HOME.
std::string reset_sandbox();

}  // namespace trotter::fuzz
