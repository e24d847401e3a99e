#pragma once

#include <cstddef>

namespace trotter {

/// The machine's memory, or the limit of this process's control group if that is lower.
size_t usable_memory();

/// How much of this process's resident memory is mapped from files.
size_t resident_file_bytes();

}  // namespace trotter
