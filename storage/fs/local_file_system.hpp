#pragma once

#include <string>

#include "runtime/file_system.hpp"

namespace trotter {

/// This machine's files, through POSIX calls. It has no state, so sessions share it.
FileSystem& local_file_system();

/// The folder that the process runs in, which `cd` does not move.
std::string start_folder();
/// The user's home folder.
std::string home_folder();
/// `TROTTER_HOME`, or by default `trotter` in the XDG data folder. It need not exist.
std::string trotter_home();

}  // namespace trotter
