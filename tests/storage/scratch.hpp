#pragma once

#include <atomic>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/environment.hpp"
#include "storage/fs/files.hpp"
#include "storage/fs/local_file_system.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {

/// Sets an environment variable for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_{name} {
    if (const char* before = std::getenv(name)) {
      before_ = before;
    }
    ::setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() { before_ ? ::setenv(name_, before_->c_str(), 1) : ::unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// A new folder that holds a test's working folder, home folder and TROTTER_HOME, and goes when the test ends.
struct Scratch {
  static std::string make_root(std::string pattern) {
    if (!::mkdtemp(pattern.data())) {
      throw std::runtime_error{"cannot make a scratch folder"};
    }
    return *local_file_system().real_path(pattern);
  }

  explicit Scratch(const std::string& parent = "/tmp") : root{make_root(parent + "/trotter-test-XXXXXX")} {
    make_folders(files, work);
    make_folders(files, root + "/users/me");
  }
  ~Scratch() { remove_tree(files, root); }

  [[nodiscard]] std::string path(std::string_view name) const { return absolute_path(name, work); }
  [[nodiscard]] bool exists(std::string_view name) const {
    return files.status(path(name), FileSystem::Links::keep).has_value();
  }
  [[nodiscard]] std::string read(std::string_view name) const { return read_file(files, path(name)); }
  /// Makes or replaces a file, and gives its path.
  std::string write(std::string_view name, std::string_view bytes) const {
    make_folders(files, parent_path(path(name)));
    remove_tree(files, path(name));
    write_file(files, path(name), bytes);
    return path(name);
  }
  /// All that a folder holds, hidden or not, with a space between names.
  [[nodiscard]] std::string names(std::string_view folder = ".") const {
    std::string names;
    for (const FolderEntry& entry : files.list(path(folder))) {
      names += (names.empty() ? "" : " ") + entry.name;
    }
    return names;
  }

  FileSystem& files = local_file_system();
  std::string root;
  std::string work = root + "/jobs/work";
  ScopedVariable home{"HOME", root + "/users/me"};
  ScopedVariable trotter_home{"TROTTER_HOME", root + "/state/trotter"};
  Environment environment{.working_folder = work, .files = &files};
  std::atomic<bool> cancelled = false;
};

}  // namespace trotter
