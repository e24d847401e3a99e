#include "storage/fs/console.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "runtime/error.hpp"

namespace trotter {
namespace {

using terminal::Stream;

bool write_safely(Stream stream, std::string_view bytes) {
  return terminal::is_terminal(stream) ? write_styled(stream, terminal::escape_controls_in_lines(bytes))
                                       : write_styled(stream, bytes);
}

}  // namespace

bool write_output(std::string_view bytes) {
  return write_safely(Stream::output, bytes);
}

void write_errors(std::string_view bytes) {
  write_safely(Stream::errors, bytes);
}

void write_notice(std::string_view line) {
  write_errors(fmt::format("{}\n", line));
}

bool write_styled(Stream stream, std::string_view text) {
  std::FILE* file = stream == Stream::output ? stdout : stderr;
  if (text.empty() || (std::fwrite(text.data(), text.size(), 1, file) == 1 && std::fflush(file) == 0)) {
    return true;
  }
  std::clearerr(file);
  if (errno != EPIPE && stream == Stream::output) {
    fail("cannot write to standard output: {}", std::strerror(errno));
  }
  return false;
}

}  // namespace trotter
