#include <algorithm>

#include "storage/commands/actions.hpp"
#include "storage/fs/console.hpp"

namespace trotter::commands {
namespace {

void print_kilobyte(Invocation& call, bool last) {
  call.for_each([&](const Item& item) {
    require_file(item);
    char bytes[1024];
    const uint64_t start = last ? item.status.size - std::min(item.status.size, sizeof bytes) : 0;
    write_output({bytes, call.files().open(item.path)->read_at(start, bytes)});
  });
}

}  // namespace

void pour(ByteStream& from, const std::function<bool(std::string_view)>& take) {
  constexpr size_t size = 256 << 10;
  const auto buffer = std::make_unique_for_overwrite<char[]>(size);
  size_t count = 0;
  do {
    count = from.read({buffer.get(), size});
  } while (take({buffer.get(), count}) && count == size);
}

void cat(Invocation& call) {
  call.for_each([&](const Item& named) {
    if (!call.is_short) {
      require_file(named);
    }
    for (const Item& item : named.status.is_folder() ? call.children(named) : std::vector{named}) {
      if (!item.status.is_folder()) {
        pour(*open_stored(call.files(), item.path), write_output);
      }
    }
  });
}

void text(Invocation& call) {
  call.for_each([&](const Item& item) {
    require_file(item);
    pour(*open_decompressed(call.files(), item.path), write_output);
  });
}

void head(Invocation& call) {
  print_kilobyte(call, false);
}

void tail(Invocation& call) {
  print_kilobyte(call, true);
}

}  // namespace trotter::commands
