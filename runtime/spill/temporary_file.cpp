#include "runtime/spill/temporary_file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "runtime/error.hpp"

namespace trotter {
namespace {

constexpr std::string_view name_prefix = "trotter-spill-";

/// A file has a name only for an instant after it is made, so any that has one was left by a crash, or is about to
/// lose it anyway.
void sweep(const std::string& folder) {
  if (DIR* entries = opendir(folder.c_str())) {
    while (const dirent* entry = readdir(entries)) {
      if (const std::string_view name = entry->d_name;
          name.starts_with(name_prefix) && name.size() == name_prefix.size() + 6) {
        unlinkat(dirfd(entries), entry->d_name, 0);
      }
    }
    closedir(entries);
  }
}

}  // namespace

TemporaryFile::TemporaryFile(std::string folder) : folder_{std::move(folder)} {
  static std::once_flag swept;
  std::call_once(swept, sweep, folder_);
  // If this fails, so does the next step, which says why.
  mkdir(folder_.c_str(), 0777);
  std::string path = fmt::format("{}/{}XXXXXX", folder_, name_prefix);
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) {
    fail_with(errno);
  }
  unlink(path.c_str());
}

TemporaryFile::~TemporaryFile() {
  close(descriptor_);
}

void TemporaryFile::write_at(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (written < 0) {
      fail_with(errno);
    }
    bytes.remove_prefix(written);
    offset += written;
  }
}

void TemporaryFile::read_at(uint64_t offset, std::span<char> into) const {
  while (!into.empty()) {
    const ssize_t read = TEMP_FAILURE_RETRY(pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)));
    if (read <= 0) {
      fail_with(read < 0 ? errno : EIO);
    }
    into = into.subspan(read);
    offset += read;
  }
}

char* TemporaryFile::map(size_t bytes) const {
  // A request that cannot be met must not fill the disk on its way to failing.
  if (struct statvfs disk{}; fstatvfs(descriptor_, &disk) == 0 && disk.f_bavail * disk.f_frsize < bytes) {
    fail_with(ENOSPC);
  }
  // The room is taken now, since a full disk would later be a SIGBUS.
  if (const int error = posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes))) {
    fail_with(error);
  }
  void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  if (mapped == MAP_FAILED) {
    fail_with(errno);
  }
  return static_cast<char*>(mapped);
}

void TemporaryFile::fail_with(int error) const {
  throw Error{{.message = fmt::format("the job does not fit in memory, and cannot spill to {}: {}", folder_,
                                      std::strerror(error)),
               .hint = "set trotter.tmp to a folder with more room, or raise trotter.memory"}};
}

}  // namespace trotter
