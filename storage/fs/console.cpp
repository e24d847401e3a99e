#include "storage/fs/console.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "runtime/error.hpp"

namespace trotter {

bool write_output(std::string_view bytes) {
  if (bytes.empty() || (std::fwrite(bytes.data(), bytes.size(), 1, stdout) == 1 && std::fflush(stdout) == 0)) {
    return true;
  }
  if (errno != EPIPE) {
    fail("cannot write to standard output: {}", std::strerror(errno));
  }
  std::clearerr(stdout);
  return false;
}

void write_notice(std::string_view line) {
  std::fputs(fmt::format("{}\n", line).c_str(), stderr);
}

}  // namespace trotter
