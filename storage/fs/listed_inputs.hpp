#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/environment.hpp"
#include "storage/fs/files.hpp"

namespace trotter {

/// The files of `list_inputs`, each with its status.
std::vector<FoundFile> find_inputs(const std::vector<std::string>& locations, const Environment& environment);

/// Throws Error if a file has been replaced or removed since it was found. One that has only grown passes.
void check_not_replaced(std::span<const FoundFile> inputs, FileSystem& files);

}  // namespace trotter
