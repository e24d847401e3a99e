#pragma once

#include <string>

#include "runtime/file_system.hpp"

namespace trotter {

/// Copies the bytes of an open file to a name that is free.
void copy_file(FileSystem& files, ReadableFile& source, const std::string& to);

/// Copies a file, or what a user sees in a folder, to a name that is free. It follows links, and syncs nothing.
void copy_tree(FileSystem& files, const std::string& from, const std::string& to);

}  // namespace trotter
