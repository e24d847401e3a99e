#include "storage/fs/copy.hpp"

#include <vector>

#include "runtime/error.hpp"
#include "storage/fs/files.hpp"

namespace trotter {

void copy_file(FileSystem& files, ReadableFile& source, const std::string& to) {
  std::vector<char> buffer(256UZ << 10);
  const auto copy = create_file(files, to);
  for (uint64_t offset = 0; const size_t size = source.read_at(offset, buffer); offset += size) {
    copy->append({buffer.data(), size});
  }
  copy->close();
}

void copy_tree(FileSystem& files, const std::string& from, const std::string& to) {
  const auto status = files.status(from);
  if (!status) {
    fail("cannot copy {}: it does not exist", quote(from));
  }
  walk(files, {from, *status}, [&](const FoundFile& file) {
    const std::string path = to + file.path.substr(from.size());
    if (file.status.is_folder()) {
      return files.make_folder(path);
    }
    copy_file(files, *files.open(file.path), path);
    return false;
  });
}

}  // namespace trotter
