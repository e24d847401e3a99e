#pragma once

#include <functional>
#include <string_view>

#include "runtime/error.hpp"
#include "runtime/file_system.hpp"

namespace trotter {

/// A write failed, and so did taking it back or finding out how far it got. Its target is wholly old or wholly new.
class InDoubt : public Error {
 public:
  explicit InDoubt(std::string_view cause);
};

/// Runs work that the job's outcome does not depend on. If it fails, this warns and gives false.
bool tidy_up(const std::function<void()>& work);

/// A write that reports failure must have no effect. So if `sync` fails, this runs `take_back` and throws the Error
/// on; if that fails too, it throws InDoubt.
void sync_or_take_back(const std::function<void()>& sync, const std::function<void()>& take_back);

/// Nothing if another process has removed the file.
std::optional<std::string> read_if_there(FileSystem& files, const std::string& path);

/// Throws Error if the name is taken or on another file system.
void rename_or_fail(FileSystem& files, const std::string& from, const std::string& to);

}  // namespace trotter
