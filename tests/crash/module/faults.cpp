// Preloaded into the real program, this stands between it and the C library, so it sees SQLite's calls too.
// Each call on a file under FAULT_ROOT is a step.
//
//   FAULT_LOG    a file that gets a line for each step: the call, whether it worked, its path, and its arguments
//   FAULT_STEP   the step, from 0, at which FAULT strikes
//   FAULT        error: that step fails; full: from it on, nothing can be added; dead: from it on, every step fails;
//                kill, pause: the process gets SIGKILL or SIGSTOP before it
//   FAULT_DISK   nfs: rename takes no flags; split: no rename enters or leaves TROTTER_HOME

#undef _FORTIFY_SOURCE

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <type_traits>

namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// Calls the C library's function of this name.
template <class Result, class... Arguments>
Result call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

std::string path_of(int descriptor) {
  char path[PATH_MAX];
  const ssize_t size = ::readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), path, sizeof path);
  return size < 0 ? std::string{} : std::string(path, size);
}

/// The error that this step is to fail with, or 0.
int strike(std::string_view call) {
  static std::atomic<long> steps = 0;
  const std::string_view fault = variable("FAULT");
  const long past = fault.empty() ? -1 : steps++ - std::strtol(variable("FAULT_STEP").data(), nullptr, 10);
  if (past == 0 && (fault == "kill" || fault == "pause")) {
    std::raise(fault == "kill" ? SIGKILL : SIGSTOP);
  }
  if (past >= 0 && fault == "full" && (call == "create" || call == "mkdir" || call == "write")) {
    return ENOSPC;
  }
  return (past == 0 && fault == "error") || (past >= 0 && fault == "dead") ? EIO : 0;
}

void log_step(const std::string& line) {
  static const long log =
      ::syscall(SYS_openat, AT_FDCWD, variable("FAULT_LOG").data(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  const int cause = errno;
  ::syscall(SYS_write, log, line.data(), line.size());
  errno = cause;
}

template <class Work, class Result = std::invoke_result_t<Work>>
Result step(std::string_view call, const std::string& path, const std::string& arguments, Work work) {
  if (variable("FAULT_ROOT").empty() || !path.starts_with(variable("FAULT_ROOT"))) {
    return work();
  }
  Result failure{};
  if constexpr (std::is_integral_v<Result>) {
    failure = -1;
  }
  if (const int cause = strike(call)) {
    errno = cause;
    return failure;
  }
  const Result result = work();
  if (!variable("FAULT_LOG").empty()) {
    const int cause = errno;
    log_step(std::string{call} + (result == failure ? "\t0\t" : "\t1\t") + path + '\t' + arguments + '\n');
    errno = cause;
  }
  return result;
}

/// An offset of -1 is the file's end.
std::string describe_write(off_t offset, const void* bytes, size_t size) {
  std::string text = std::to_string(offset) + '\t';
  for (const unsigned char byte :
       std::string_view{static_cast<const char*>(bytes), variable("FAULT_LOG").empty() ? 0 : size}) {
    text += "0123456789abcdef"[byte >> 4];
    text += "0123456789abcdef"[byte & 15];
  }
  return text;
}

int move(const char* from, const char* to, unsigned flags) {
  return step(flags & RENAME_EXCHANGE ? "exchange" : "rename", from, to, [&] {
    const auto is_at_home = [](std::string_view path) { return path.starts_with(variable("TROTTER_HOME")); };
    const std::string_view disk = variable("FAULT_DISK");
    if ((disk == "nfs" && flags != 0) || (disk == "split" && is_at_home(from) != is_at_home(to))) {
      errno = disk == "nfs" ? EINVAL : EXDEV;
      return -1;
    }
    return static_cast<int>(::syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, flags));
  });
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return step(flags & O_CREAT && ::access(path, F_OK) != 0 ? "create" : "open", path, "",
              [&] { return static_cast<int>(::syscall(SYS_openat, AT_FDCWD, path, flags, mode)); });
}
[[gnu::alias("open")]] int open64(const char* path, int flags, ...);

ssize_t write(int file, const void* bytes, size_t size) {
  return step("write", path_of(file), describe_write(-1, bytes, size),
              [&] { return ::syscall(SYS_write, file, bytes, size); });
}

ssize_t pwrite64(int file, const void* bytes, size_t size, off_t offset) {
  return step("write", path_of(file), describe_write(offset, bytes, size),
              [&] { return ::syscall(SYS_pwrite64, file, bytes, size, offset); });
}

ssize_t pread(int file, void* bytes, size_t size, off_t offset) {
  return step("read", path_of(file), "", [&] { return ::syscall(SYS_pread64, file, bytes, size, offset); });
}

ssize_t pread64(int file, void* bytes, size_t size, off_t offset) {
  return pread(file, bytes, size, offset);
}

int ftruncate64(int file, off_t size) noexcept {
  return step("truncate", path_of(file), std::to_string(size), [&] { return ::ftruncate(file, size); });
}

int fsync(int file) {
  return step("sync", path_of(file), "", [&] { return static_cast<int>(::syscall(SYS_fsync, file)); });
}

int fdatasync(int file) {
  return fsync(file);
}

int flock(int file, int operation) noexcept {
  return step("lock", path_of(file), "", [&] { return static_cast<int>(::syscall(SYS_flock, file, operation)); });
}

int mkdir(const char* path, mode_t mode) noexcept {
  return step("mkdir", path, "", [&] { return ::mkdirat(AT_FDCWD, path, mode); });
}

int remove(const char* path) noexcept {
  return step("remove", path, "", [&] { return call_real<int>("remove", path); });
}

int unlink(const char* path) noexcept {
  return step("remove", path, "", [&] { return ::unlinkat(AT_FDCWD, path, 0); });
}

int rename(const char* from, const char* to) noexcept {
  return move(from, to, 0);
}

int renameat2(int /*from_folder*/, const char* from, int /*to_folder*/, const char* to, unsigned flags) noexcept {
  return move(from, to, flags);
}

int fstatat(int folder, const char* path, struct stat* found, int flags) noexcept {
  return step("stat", folder == AT_FDCWD ? path : path_of(folder) + '/' + path, "",
              [&] { return call_real<int>("fstatat", folder, path, found, flags); });
}

char* realpath(const char* path, char* resolved) noexcept {
  return step("stat", path, "", [&] { return call_real<char*>("realpath", path, resolved); });
}

DIR* opendir(const char* path) {
  return step("list", path, "", [&] { return call_real<DIR*>("opendir", path); });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
