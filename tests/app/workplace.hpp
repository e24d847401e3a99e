#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <string>

#include "runtime/error.hpp"
#include "runtime/process.hpp"
#include "storage/fs/files.hpp"
#include "storage/fs/local_file_system.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {

struct Outcome {
  int code = 0;
  std::string output;
  std::string errors;
};

/// A folder, which is also the home folder, in which to run the built program.
class Workplace {
 public:
  Workplace() {
    REQUIRE(mkdtemp(folder_.data()) != nullptr);
    write("in", "1\n2\n");
  }
  ~Workplace() { remove_tree(files_, folder_); }

  void write(std::string_view name, std::string_view text) { write_file(files_, join_path(folder_, name), text); }
  std::string read(std::string_view name) { return read_file(files_, join_path(folder_, name)); }
  bool has(std::string_view name) { return files_.status(join_path(folder_, name)).has_value(); }

  /// `command` is a line for the shell, with trotter on its PATH.
  Outcome run(const std::string& command) {
    const std::string programs = parent_path(*files_.real_path("/proc/self/exe"));
    const int code = Process{{.arguments = {"sh", "-c", command},
                              .folder = folder_,
                              .environment = {{"PATH", programs + ":" + std::getenv("PATH")},
                                              {"HOME", folder_},
                                              {"PIG_CONF_DIR", folder_},
                                              {"TROTTER_HOME", join_path(folder_, "home")}},
                              .input = {Redirect::To::file, "/dev/null"},
                              .output = {Redirect::To::file, "stdout"},
                              .errors = {Redirect::To::file, "stderr"}}}
                         .wait();
    return {code, read("stdout"), read("stderr")};
  }

  /// Runs `statements` after loading the relation `a`, which holds 1 and 2.
  Outcome run_script(std::string_view statements, std::string_view flags = "") {
    const std::string name = fmt::format("s{}.pig", ++scripts_);
    write(name, fmt::format("a = LOAD 'in' AS (n:int);\n{}", statements));
    return run(fmt::format("exec trotter {} {}", flags, name));
  }

 private:
  FileSystem& files_ = local_file_system();
  std::string folder_ = "/tmp/trotter-program-XXXXXX";
  int scripts_ = 0;
};

}  // namespace trotter
