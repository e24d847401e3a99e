#include "app/report.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "storage/fs/console.hpp"

namespace trotter {

void report(const Diagnostic& diagnostic, const Settings& settings) {
  const std::string text = render(diagnostic);
  write_notice(std::string_view{text}.substr(0, text.size() - 1));
  const std::string path = settings.text("pig.logfile").value_or("");
  if (path.empty()) {
    return;
  }
  std::FILE* log = std::fopen(path.c_str(), "a");
  if (log == nullptr && errno == EISDIR) {
    log = std::fopen(fmt::format("{}/pig_{}.log", path, getpid()).c_str(), "a");
  }
  if (log == nullptr || (std::fputs(text.c_str(), log) < 0) + (std::fclose(log) != 0) > 0) {
    write_notice(fmt::format("warning: cannot write the log {}: {}", quote(path), std::strerror(errno)));
  }
}

}  // namespace trotter
