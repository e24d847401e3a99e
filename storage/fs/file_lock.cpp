#include "storage/fs/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "runtime/error.hpp"

namespace trotter {

FileLock::FileLock(const std::string& path, Mode mode) {
  const bool waits = mode != Mode::if_free;
  const int operation = (mode == Mode::shared ? LOCK_SH : LOCK_EX) | (waits ? 0 : LOCK_NB);
  // NFS gives an exclusive lock only on a file that is open for writing.
  descriptor_ =
      ::open(path.c_str(), (mode == Mode::shared ? O_RDONLY : O_RDWR) | (waits ? O_CREAT : 0) | O_CLOEXEC, 0666);
  // A wait that is interrupted fails: that is how a signal stops the job.
  held_ = descriptor_ >= 0 && ::flock(descriptor_, operation) == 0;
  if (!held_ && (waits || (errno != ENOENT && errno != EWOULDBLOCK))) {
    const std::string cause = std::strerror(errno);
    ::close(descriptor_);
    fail("cannot lock {}: {}", quote(path), cause);
  }
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

}  // namespace trotter
