#include "storage/fs/copy.hpp"

#include <vector>

#include "runtime/error.hpp"
#include "storage/fs/files.hpp"

namespace trotter {

void copy_tree(FileSystem& files, const std::string& from, const std::string& to) {
  const auto status = files.status(from);
  if (!status) {
    fail("cannot copy {}: it does not exist", quote(from));
  }
  std::vector<char> buffer(256UZ << 10);
  walk(files, {from, *status}, [&](const FoundFile& file) {
    const std::string path = to + file.path.substr(from.size());
    if (file.status.is_folder()) {
      return files.make_folder(path);
    }
    const auto source = files.open(file.path);
    const auto copy = create_file(files, path);
    for (uint64_t offset = 0; const size_t size = source->read_at(offset, buffer); offset += size) {
      copy->append({buffer.data(), size});
    }
    copy->close();
    return false;
  });
}

}  // namespace trotter
