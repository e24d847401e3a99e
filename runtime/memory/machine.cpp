#include "runtime/memory/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace trotter {
namespace {

/// The lowest limit of a control group and those above it. One that has none says `max`.
size_t lowest_limit(const std::string& root, std::string group, const char* file) {
  size_t lowest = ~0UZ;
  for (;; group.resize(group.rfind('/'))) {
    if (size_t limit = 0; std::ifstream{root + group + file} >> limit) {
      lowest = std::min(lowest, limit);
    }
    if (!group.contains('/')) {
      return lowest;
    }
  }
}

}  // namespace

size_t usable_memory() {
  size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  std::ifstream groups{"/proc/self/cgroup"};
  for (std::string id, controller, group;
       getline(groups, id, ':') && getline(groups, controller, ':') && getline(groups, group);) {
    if (controller.empty()) {
      bytes = std::min(bytes, lowest_limit("/sys/fs/cgroup", group, "/memory.max"));
    } else if (controller == "memory") {
      bytes = std::min(bytes, lowest_limit("/sys/fs/cgroup/memory", group, "/memory.limit_in_bytes"));
    }
  }
  return bytes;
}

size_t resident_file_bytes() {
  size_t total = 0;
  size_t resident = 0;
  size_t shared = 0;
  std::ifstream{"/proc/self/statm"} >> total >> resident >> shared;
  return shared * sysconf(_SC_PAGESIZE);
}

}  // namespace trotter
